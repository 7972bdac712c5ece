#pragma once

// Cross-entropy for rows of logits that may come a few at a time.

#include "elementwise/lines.hpp"
#include "losses/terms.hpp"

namespace gridkeel::ml {

/// What the logits are held against: labels, or else probabilities.
struct Targets {
  Rows labels, probabilities;
  Operand class_weights;
  Index classes, ignored;
  float smoothing;
};

/// What a pass over some rows writes, and what it needs for that. Each may have no data.
struct EntropyOutputs {
  Rows terms, logits_gradient, target_gradient, loss_gradient;
  /// The loss is factor / *divisor times the sum of the terms.
  float factor;
  const float* divisor;
};

/// The logits' gradient may be the logits themselves.
void find_entropies(const Device& device, Index rows, const Rows& logits, const Targets& targets,
                    const EntropyOutputs& outputs);

/// weights[row] = the class weight of its label, or 0 if that is ignored.
void weigh_labels(const Device& device, const Targets& targets, const Span<float>& weights);

/// One call's work apart from the logits.
class CrossEntropy {
 public:
  /// Checks all but the memory. `loss` and `loss_gradient` may be absent.
  static void check(const TensorChecks& check, const Terms& terms, ElementType type, Index classes,
                    const Named& loss, const Named& loss_gradient, const CrossEntropyOptions& options);

  CrossEntropy(const Device& device, const TensorChecks& check, const Terms& terms, Index classes,
               const ConstTensorView& target, bool finds_loss, const MaybeTensor& loss_gradient,
               const CrossEntropyOptions& options);

  /// The logits are those of `count` rows from `first` on, and so are the gradients.
  void take(Index first, Index count, const Rows& logits, const Rows& logits_gradient,
            const Rows& target_gradient = {}) const;
  /// After all rows.
  void deliver(const TensorView& loss) const;

 private:
  const Device& device_;
  const Terms& terms_;
  RowTensor target_, class_weights_, loss_gradient_;
  Targets targets_;
  std::optional<ScratchTensor> found_;
  /// For a mean over labels.
  Buffer<float> total_weight_;
};

}  // namespace gridkeel::ml

#pragma once

// Losses. See layers.hpp for what the operators share.
//
// A loss has a term for each element or for each row, which is the last axis. Unreduced, the loss and its
// gradient have the terms' shape. Reduced, they have one element. The mean of no terms is NaN.
// Labels are int32 or int64, one for each row.

#include <cstdint>

#include "gridkeel/ml/layers.hpp"

namespace gridkeel::ml {

enum class Reduction : std::uint8_t {
  mean,
  sum,
  none,
  batch_mean,  ///< The sum over the extent of the terms' first axis, or over 1 if they have none.
};

struct LossOptions {
  Reduction reduction = Reduction::mean;
};

// A term for each element. The input and the target have one shape.

/// (input - target)^2.
void mse_loss(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
              const TensorView& loss, const LossOptions& options = {});
void mse_loss_backward(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                       const ConstTensorView& loss_gradient, const PairGradients& gradients,
                       const LossOptions& options = {});

struct HuberOptions {
  Reduction reduction = Reduction::mean;
  /// Above 0.
  double delta = 1;
};

/// With d = |input - target|: d^2 / 2 below delta, else delta (d - delta / 2).
void huber_loss(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                const TensorView& loss, const HuberOptions& options = {});
void huber_loss_backward(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                         const ConstTensorView& loss_gradient, const PairGradients& gradients,
                         const HuberOptions& options = {});

struct MarginOptions {
  Reduction reduction = Reduction::mean;
  /// Without it 1, and for cosine_loss() 0. Exactly at a margin, the gradient is that of the sloping side.
  std::optional<double> margin = {};
};

/// max(0, margin - target input), for targets of 1 and -1.
void hinge_loss(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                const TensorView& loss, const MarginOptions& options = {});
void hinge_loss_backward(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                         const ConstTensorView& loss_gradient, const PairGradients& gradients,
                         const MarginOptions& options = {});

struct KlOptions {
  /// PyTorch's default. The divergence between rows is batch_mean.
  Reduction reduction = Reduction::mean;
  /// Whether the target holds logarithms too.
  bool log_target = false;
};

/// p (log p - input), for the target's probabilities p and the input's logarithms of others. Where p is 0,
/// the term and both its gradients are 0.
void kl_divergence(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                   const TensorView& loss, const KlOptions& options = {});
void kl_divergence_backward(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                            const ConstTensorView& loss_gradient, const PairGradients& gradients,
                            const KlOptions& options = {});

// A term for each row. The floating-point arguments have one shape.

/// sum (p log(p / m) + q log(q / m)) / 2 with m = (p + q) / 2. A probability of 0 adds 0 and has gradient 0.
void js_divergence(const Device& device, const ConstTensorView& p, const ConstTensorView& q,
                   const TensorView& loss, const LossOptions& options = {});
void js_divergence_backward(const Device& device, const ConstTensorView& p, const ConstTensorView& q,
                            const ConstTensorView& loss_gradient, const PairGradients& gradients,
                            const LossOptions& options = {});

/// sum |p - q| / 2. Where they are equal the gradients are 0.
void total_variation_distance(const Device& device, const ConstTensorView& p, const ConstTensorView& q,
                              const TensorView& loss, const LossOptions& options = {});
void total_variation_distance_backward(const Device& device, const ConstTensorView& p,
                                       const ConstTensorView& q, const ConstTensorView& loss_gradient,
                                       const PairGradients& gradients, const LossOptions& options = {});

// In these two, a label above 0 says that the rows belong together, and any other that they do not.

/// 1 - c for rows that belong together, else max(0, c - margin), with c = a . b / sqrt((a . a + 1e-12)
/// (b . b + 1e-12)). For labels of 1 and -1 it is PyTorch's cosine_embedding_loss.
void cosine_loss(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                 const ConstTensorView& labels, const TensorView& loss, const MarginOptions& options = {});
void cosine_loss_backward(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                          const ConstTensorView& labels, const ConstTensorView& loss_gradient,
                          const PairGradients& gradients, const MarginOptions& options = {});

/// Hadsell, Chopra and LeCun's: with d = |a - b|, d^2 / 2 for rows that belong together, else
/// max(0, margin - d)^2 / 2. Where d is 0 the gradients are 0.
void contrastive_loss(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                      const ConstTensorView& labels, const TensorView& loss,
                      const MarginOptions& options = {});
void contrastive_loss_backward(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                               const ConstTensorView& labels, const ConstTensorView& loss_gradient,
                               const PairGradients& gradients, const MarginOptions& options = {});

struct Triplets {
  ConstTensorView anchor, positive, negative;
};

struct TripletGradients {
  std::optional<TensorView> anchor = {}, positive = {}, negative = {};
};

struct TripletOptions {
  Reduction reduction = Reduction::mean;
  double margin = 1;
  /// d(a, b) is the p-norm of a - b + epsilon. p is finite, and at least 1.
  double p = 2, epsilon = 1e-6;
  /// Takes the lesser of d(anchor, negative) and d(positive, negative).
  bool swap = false;
};

/// PyTorch's triplet_margin_loss: max(0, margin + d(anchor, positive) - d(anchor, negative)).
void triplet_loss(const Device& device, const Triplets& rows, const TensorView& loss,
                  const TripletOptions& options = {});
void triplet_loss_backward(const Device& device, const Triplets& rows, const ConstTensorView& loss_gradient,
                           const TripletGradients& gradients, const TripletOptions& options = {});

struct HistogramLossOptions {
  /// So many equal steps, from 1 to 4096, lie between the nodes from -1 to 1.
  int bins = 100;
};

/// Ustinova and Lempitsky's, for embeddings [rows, width]: one number, the chance that two rows with
/// different labels are at least as alike as two with the same. Each pair's cosine, with lengths of at least
/// 1e-12, is shared linearly between the two nodes around it. With h+ and h- the two kinds of pairs' shares
/// of each node, the loss is the sum over r >= s of h-[r] h+[s], or 0 if a kind has no pair. It stores rows^2
/// floats.
void histogram_loss(const Device& device, const ConstTensorView& embeddings, const ConstTensorView& labels,
                    const TensorView& loss, const HistogramLossOptions& options = {});
void histogram_loss_backward(const Device& device, const ConstTensorView& embeddings,
                             const ConstTensorView& labels, const ConstTensorView& loss_gradient,
                             const TensorView& embeddings_gradient, const HistogramLossOptions& options = {});

struct CrossEntropyOptions {
  /// With labels, the mean is over the weights of the labels that are not ignored.
  Reduction reduction = Reduction::mean;
  /// A parameter, [classes].
  std::optional<ConstTensorView> class_weights = {};
  /// A row with this label has a term and a gradient of 0, whatever its logits.
  Index ignore_index = -100;
  /// From 0 to 1.
  double label_smoothing = 0;
};

/// -sum t log softmax(logits) for logits [..., classes], with
/// t = class weight ((1 - smoothing) target + smoothing / classes). Where t is 0, a class adds 0.
/// The target is labels [...], or probabilities like the logits, which alone have a gradient.
/// A label that is no class throws on the CPU. A GPU is not waited for, and gives its row NaN.
void cross_entropy(const Device& device, const ConstTensorView& logits, const ConstTensorView& target,
                   const TensorView& loss, const CrossEntropyOptions& options = {});
void cross_entropy_backward(const Device& device, const ConstTensorView& logits,
                            const ConstTensorView& target, const ConstTensorView& loss_gradient,
                            const PairGradients& gradients, const CrossEntropyOptions& options = {});

/// The linear layer that makes the logits, x weight' + bias.
struct Classifier {
  ConstTensorView weight;                    ///< [classes, inputs], of x's type; its gradient may be float
  std::optional<ConstTensorView> bias = {};  ///< A parameter, [classes]
  /// The logits are made for as many rows at a time as fit in this, and at least one.
  Index logit_bytes = Index{256} << 20;
};

/// cross_entropy() of that layer's logits, for x [..., inputs] and labels [...]. The logits and their
/// gradients are rounded to x's type, as between two calls.
void linear_cross_entropy(const Device& device, const ConstTensorView& x, const Classifier& layer,
                          const ConstTensorView& labels, const TensorView& loss,
                          const CrossEntropyOptions& options = {});
/// It makes the logits again, so it can give the `loss` as well, and spare the forward pass.
void linear_cross_entropy_backward(const Device& device, const ConstTensorView& x, const Classifier& layer,
                                   const ConstTensorView& labels, const ConstTensorView& loss_gradient,
                                   const LayerGradients& gradients, const CrossEntropyOptions& options = {},
                                   const std::optional<TensorView>& loss = {});

}  // namespace gridkeel::ml

#pragma once

// Losses before their reduction: each gives its terms, and each backward pass takes a gradient by every term.

#include "gridkeel/reference/layers/arrays.hpp"

namespace gridkeel::reference::layers {

struct PairLoss {
  enum class Kind : std::uint8_t { squared, huber, hinge, kl, kl_of_logs, jensen_shannon, total_variation };

  Kind kind;
  /// Huber's delta, or the hinge's margin.
  double constant = 1;
};

/// The last two kinds have a term for each row, and the others for each element.
Array pair_loss(const PairLoss& loss, const Array& first, const Array& second);
Arrays pair_loss_backward(const PairLoss& loss, Array first, Array second, const Array& gradient);

// Rows belong together where the label is above 0.

Array cosine_loss(const Array& a, const Array& b, const Array& labels, double margin);
Arrays cosine_loss_backward(const Array& a, const Array& b, const Array& labels, double margin,
                            const Array& gradient);

Array contrastive_loss(const Array& a, const Array& b, const Array& labels, double margin);
Arrays contrastive_loss_backward(const Array& a, const Array& b, const Array& labels, double margin,
                                 const Array& gradient);

struct Triplet {
  double margin = 1, p = 2, epsilon = 1e-6;
  bool swap = false;
};

Array triplet_loss(const Triplet& loss, const Array& anchor, const Array& positive, const Array& negative);
Arrays triplet_loss_backward(const Triplet& loss, const Array& anchor, const Array& positive,
                             const Array& negative, const Array& gradient);

/// Ustinova and Lempitsky's. It has one term.
Array histogram_loss(const Array& embeddings, const Array& labels, int bins);
Array histogram_loss_backward(const Array& embeddings, const Array& labels, int bins, const Array& gradient);

struct CrossEntropy {
  Array class_weights;
  std::int64_t ignore_index = -100;
  double smoothing = 0;
};

/// The target is labels, or probabilities if it has the logits' shape. Labels have a gradient of 0.
Array cross_entropy(const CrossEntropy& loss, const Array& logits, const Array& target);
Arrays cross_entropy_backward(const CrossEntropy& loss, const Array& logits, const Array& target,
                              const Array& gradient);
/// What the mean over labels divides by.
Inexact total_weight(const CrossEntropy& loss, const Array& labels);

}  // namespace gridkeel::reference::layers

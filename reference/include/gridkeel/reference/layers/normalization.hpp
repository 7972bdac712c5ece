#pragma once

// Softmaxes and norms, as PyTorch defines them.

#include "gridkeel/reference/layers/arrays.hpp"

namespace gridkeel::reference::layers {

// Axis -1 is the last. The backward passes start from the forward passes' results.

Array softmax(Array x, int axis = -1);
Array softmax_backward(Array y, const Array& gradient, int axis = -1);
Array log_softmax(Array x, int axis = -1);
Array log_softmax_backward(Array y, const Array& gradient, int axis = -1);

/// Layer, RMS and group norm differ in these, and in the parameters' shapes.
struct Norm {
  /// How many neighbouring elements share their statistics.
  std::int64_t run = 0;
  /// Whether their mean is taken off.
  bool centred = true;
  double epsilon = 0;
};

/// weight d / sqrt(mean(d^2) + epsilon) + bias, for d = x - mean or x. The parameters broadcast to x's shape.
Array normalize(const Norm& norm, const Array& x, const Array& weight, const Array& bias);
Arrays normalize_backward(const Norm& norm, const Array& x, const Array& weight, const Array& bias,
                          const Array& gradient);

/// matrix vector / max(|matrix vector|, epsilon): half a step of the power iteration.
Array unit_product(const Array& matrix, const Array& vector, double epsilon);
/// u' weight v.
Inexact singular_value(const Array& weight, const Array& u, const Array& v);
/// The weight over that, for constant u and v.
Array spectral_norm(Array weight, const Array& u, const Array& v);
Array spectral_norm_backward(const Array& weight, const Array& u, const Array& v, Array gradient);

}  // namespace gridkeel::reference::layers

#pragma once

#include "gridkeel/ml/layers.hpp"

namespace gridkeel::ml {

/// A layer, RMS or group norm whose arguments have been checked.
struct Norm {
  /// Whether the mean is taken off.
  bool centres;
  float epsilon;
  /// How many of x's last axes make a row.
  int axes;
  /// 0 where the parameters have a row's shape. Else x is [batch, groups, channels, ...] and they are
  /// [groups, channels, 1...].
  Index groups;
  std::optional<ConstTensorView> weight, bias;
};

void normalize(const Device& device, const Norm& norm, const ConstTensorView& x, const TensorView& y);
void normalize_backward(const Device& device, const Norm& norm, const ConstTensorView& x,
                        const ConstTensorView& y_gradient, const LayerGradients& gradients);

// For float matrices or vectors: y = x / max(|x|, epsilon) in each row.
void scale_to_unit_length(const Device& device, const ConstTensorView& x, const TensorView& y, float epsilon);
void scale_to_unit_length_backward(const Device& device, const ConstTensorView& x,
                                   const ConstTensorView& y_gradient, const TensorView& x_gradient,
                                   float epsilon);

}  // namespace gridkeel::ml

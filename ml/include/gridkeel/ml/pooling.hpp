#pragma once

// Pooling along 1, 2 or 3 axes of x [batch, channels, ...]. See layers.hpp for what the operators share.

#include <vector>

#include "gridkeel/ml/layers.hpp"

namespace gridkeel::ml {

/// Each list has an entry for each axis that the window moves along, or one for all.
struct PoolingOptions {
  std::vector<Index> window;
  /// Without it, the window.
  std::vector<Index> stride = {};
  /// On both sides, and at most half the window.
  std::vector<Index> padding = {0};
  /// An average takes only 1.
  std::vector<Index> dilation = {1};
  /// Keeps a last window that overhangs the padding, if it starts before x's end.
  bool ceil_mode = false;
  /// Whether an average counts the padding's zeros. It never counts what overhangs them.
  bool count_padding = true;
  /// What an average divides by in place of that count. Not 0.
  std::optional<Index> divisor = {};
};

/// y's extents. Neither plane is empty; the batch and the channels may be.
std::vector<Index> pooling_extents(const std::vector<Index>& x, const PoolingOptions& options);

/// `indices`, int32 or int64 with y's shape, get each maximum's place in its plane, counted in C order: the
/// first of equals, or the last NaN. A dilated window that misses x gives -infinity, and -1.
void max_pool(const Device& device, const ConstTensorView& x, const TensorView& y,
              const PoolingOptions& options, const std::optional<TensorView>& indices = {});
void max_pool_backward(const Device& device, const ConstTensorView& indices,
                       const ConstTensorView& y_gradient, const TensorView& x_gradient,
                       const PoolingOptions& options);

void average_pool(const Device& device, const ConstTensorView& x, const TensorView& y,
                  const PoolingOptions& options);
void average_pool_backward(const Device& device, const ConstTensorView& y_gradient,
                           const TensorView& x_gradient, const PoolingOptions& options);

}  // namespace gridkeel::ml

#pragma once

#include "windows/window.hpp"

namespace gridkeel::ml {

/// A pooling whose arguments have been checked.
struct Pooling {
  Window window;
  bool takes_maximum, counts_padding;
  /// 0 where an average divides by its count.
  float divisor;
};

void pool(const Device& device, const Pooling& pooling, const ConstTensorView& x, const TensorView& y,
          const MaybeTensor& indices);
void pool_backward(const Device& device, const Pooling& pooling, const MaybeTensor& indices,
                   const ConstTensorView& y_gradient, const TensorView& x_gradient);

}  // namespace gridkeel::ml

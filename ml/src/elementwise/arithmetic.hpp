#pragma once

// Steps that many operators share, unchecked. Each `to` has a layer type, and broadcasts to what is folded
// into it.

#include "gridkeel/ml/tensor.hpp"

namespace gridkeel::ml {

/// to = factor * the sum of `from`.
void sum_into(const Device& device, const ConstTensorView& from, const TensorView& to, float factor = 1);
/// to = the sum of a b, where b has a's type and broadcasts to it.
void sum_products_into(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                       const TensorView& to);
/// to = the greatest |from|, in float.
void greatest_size_into(const Device& device, const ConstTensorView& from, const TensorView& to);

/// to = from / divisor. `from` is float, and the divisor one float.
void divide(const Device& device, const ConstTensorView& from, const ConstTensorView& divisor,
            const TensorView& to);

}  // namespace gridkeel::ml

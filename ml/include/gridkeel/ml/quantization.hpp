#pragma once

// Symmetric quantisation, x ~ scale q. See layers.hpp for what the operators share.
//
// x is float, Half or BFloat16. q has its shape, and is int8, Float8E4M3 or Float8E5M2. The scales are
// floats, which gemm() takes as they are.

#include "gridkeel/ml/layers.hpp"

namespace gridkeel::ml {

/// Finds the scales, then does what quantize_with() does. With one element they serve the tensor; with x's
/// shape but for a last extent of 1, each row has its own. In float, a scale is the greatest |x| over the
/// largest q (127, 448 or 57344), and at least 2^-126. A NaN or an infinity makes it the same.
void quantize(const Device& device, const ConstTensorView& x, const TensorView& q, const TensorView& scales);

/// q = x (1 / scale) in float, rounded to the nearest, ties to even, and kept within q's finite range. int8
/// has 0 for NaN. The scales broadcast to x's shape by NumPy's rule, or have one element.
void quantize_with(const Device& device, const ConstTensorView& x, const ConstTensorView& scales,
                   const TensorView& q);

/// x = scale q, with such scales.
void dequantize(const Device& device, const ConstTensorView& q, const ConstTensorView& scales,
                const TensorView& x);

}  // namespace gridkeel::ml

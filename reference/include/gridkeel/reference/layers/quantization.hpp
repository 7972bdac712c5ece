#pragma once

// Symmetric quantisation. It is defined in float, so these results are exact.

#include <cstdint>
#include <span>

namespace gridkeel::reference::layers {

enum class Code : std::uint8_t { int8, float8_e4m3, float8_e5m2 };

/// The greatest |x| over the largest code, and at least 2^-126. NaN if an x is.
double quantization_scale(Code code, std::span<const double> x);
/// The finite code that is nearest to x (1 / scale), and the even one at a tie. For NaN, int8 has 0.
double quantize(Code code, double x, double scale);
double dequantize(double q, double scale);

}  // namespace gridkeel::reference::layers

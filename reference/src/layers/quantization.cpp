#include "gridkeel/reference/layers/quantization.hpp"

#include <algorithm>
#include <cmath>

namespace gridkeel::reference::layers {
namespace {

double largest(Code code) { return code == Code::int8 ? 127 : code == Code::float8_e4m3 ? 448 : 57344; }

/// The gap between the codes around a value.
double gap(Code code, double value) {
  if (code == Code::int8) return 1;
  const int fraction_bits = code == Code::float8_e4m3 ? 3 : 2;
  const double least_normal = code == Code::float8_e4m3 ? 0x1p-6 : 0x1p-14;
  return std::ldexp(1.0, std::ilogb(std::max(std::abs(value), least_normal)) - fraction_bits);
}

}  // namespace

double quantization_scale(Code code, std::span<const double> x) {
  double greatest = 0;
  for (const double value : x) {
    if (std::isnan(value)) return value;
    greatest = std::max(greatest, std::abs(value));
  }
  return std::max(static_cast<float>(greatest) / static_cast<float>(largest(code)), 0x1p-126F);
}

double quantize(Code code, double x, double scale) {
  const double ratio = static_cast<float>(x) * (1 / static_cast<float>(scale));
  if (std::isnan(ratio)) return code == Code::int8 ? 0 : ratio;
  const double kept = std::clamp(ratio, code == Code::int8 ? -128 : -largest(code), largest(code));
  return std::nearbyint(kept / gap(code, kept)) * gap(code, kept);
}

double dequantize(double q, double scale) { return static_cast<float>(q) * static_cast<float>(scale); }

}  // namespace gridkeel::reference::layers

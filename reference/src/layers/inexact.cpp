#include "gridkeel/reference/layers/inexact.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace gridkeel::reference::layers {
namespace {

/// For a function that takes several approximations.
constexpr double composite_ulps = 4;
/// A branch is in doubt within so many errors of its threshold.
constexpr double doubt = 4;

}  // namespace

Inexact sqrt(Inexact x) {
  const double root = std::sqrt(x.value);
  return step_result(root, root > 0 ? std::min(x.error / (2 * root), std::sqrt(x.error)) : std::sqrt(x.error),
                     2);
}

// As exp2(x log2(e)), whose argument is rounded.
Inexact exp(Inexact x) {
  const double power = std::exp(x.value);
  return step_result(power, power * x.error, 2 + std::abs(x.value));
}

Inexact expm1(Inexact x) {
  const double power = std::expm1(x.value);
  return step_result(power, (power + 1) * x.error, composite_ulps + std::max(x.value, 0.0));
}

// Near 1, the approximation's error is absolute.
Inexact log(Inexact x) { return step_result(std::log(x.value), x.error / x.value + 0x1p-22, 2.5); }

Inexact log1p(Inexact x) { return step_result(std::log1p(x.value), x.error / (1 + x.value), composite_ulps); }

Inexact tanh(Inexact x) {
  const double t = std::tanh(x.value);
  return step_result(t, (1 - t * t) * x.error, composite_ulps);
}

// Its error is absolute: it is only ever added to 1.
Inexact erf(Inexact x) {
  const double slope = 2 * std::numbers::inv_sqrtpi * std::exp(-x.value * x.value);
  return {std::erf(x.value), slope * x.error + composite_ulps * 0x1p-23};
}

Inexact pow(Inexact x, double power) {
  if (power == 0) return 1;
  if (power == 1) return x;
  if (power == 2) return x * x;
  if (power == 0.5) return sqrt(x);
  if (x.value == 0) return {0, std::pow(x.error, power)};
  return exp(power * log(x));
}

Inexact positive_part(Inexact x) {
  if (x.value < 0) return {0, -x.value < doubt * x.error ? x.error : 0};
  return x;
}

Inexact heaviside(Inexact x) {
  return {x.value >= 0 ? 1.0 : 0.0, std::abs(x.value) < doubt * x.error ? 1.0 : 0.0};
}

Inexact Sum::total() const {
  const auto levels = static_cast<double>(std::bit_width(static_cast<std::uint64_t>(terms_)));
  return step_result(value_, inherited_ + levels * 0x1p-24 * magnitude_);
}

}  // namespace gridkeel::reference::layers

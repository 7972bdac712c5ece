#pragma once

// The curves that activations are made of. In float each is good to a few units in the last place, and takes
// under 20 instructions on a GPU: at copy speed a 16-bit element has time for about 30.

#include <cmath>

#include "gridkeel/core/detail/quick_maths.hpp"

namespace gridkeel::ml {

/// By Horner's rule, with the highest power first.
template <class... Lower>
GK_HD float polynomial(float x, float highest, Lower... lower) {
  ((highest = highest * x + lower), ...);
  return highest;
}

GK_HD inline float exponential(float x) { return detail::power_of_two(detail::log2_e * x); }

/// exp(x) - 1, by Taylor's series near 0.
GK_HD inline float exponential_less_one(float x) {
  const float series = x * polynomial(x, 1.0F / 40320, 1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24,
                                      1.0F / 6, 1.0F / 2, 1.0F);
  return std::fabs(x) < 0.5F ? series : exponential(x) - 1;
}

/// log(1 + x) = 2 atanh(x / (2 + x)), for x from 0 to 1. The minimax polynomial is off by 5e-9.
GK_HD inline float log_one_plus(float x) {
  const float s = x * detail::reciprocal(2 + x);
  return s * polynomial(s * s, 0.280119956F, 0.280018032F, 0.400215268F, 0.666664183F, 2.0F);
}

/// With e = exp(-2 |x|), tanh |x| = (1 - e) / (1 + e), or Taylor's series near 0. The slope is 4 e / (1 +
/// e)^2.
struct HyperbolicTangent {
  float value, slope;

  GK_HD explicit HyperbolicTangent(float x) {
    const float series =
        x * polynomial(x * x, -1382.0F / 155925, 62.0F / 2835, -17.0F / 315, 2.0F / 15, -1.0F / 3, 1.0F);
    const float e = detail::power_of_two(-2 * detail::log2_e * std::fabs(x)),
                share = detail::reciprocal(0.5F + e / 2);
    value = std::fabs(x) < 0.35F ? series : std::copysign(1 - e * share, x);
    slope = e * share * share;
  }
};

GK_HD inline float sigmoid(float x) {
  return detail::reciprocal(1 + detail::power_of_two(-detail::log2_e * x));
}
GK_HD inline double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

/// The standard normal distribution's tail beyond |x| is t 2^p(t) exp(-x^2 / 2) with t = 1 / (1 + 0.35 |x|).
/// p is a least-squares fit that is off by at most 4e-7 of the tail, at a third of erfc's cost.
GK_HD inline float normal_cdf(float x) {
  const float t = detail::reciprocal(1 + 0.35F * std::fabs(x));
  const float p = polynomial(t, 0.0888143927F, -0.68973434F, 1.93584323F, -2.4178443F, 1.16866064F,
                             -0.31195733F, 0.633034468F, 1.43306923F, -2.83988619F);
  const float tail = t * detail::power_of_two(p - detail::log2_e / 2 * x * x);
  return x < 0 ? tail : 1 - tail;
}
GK_HD inline double normal_cdf(double x) { return std::erfc(x * -0.70710678118654752440) / 2; }

/// sigmoid(x) and its slope, which is small on both sides and keeps its digits there.
struct Sigmoid {
  float value, slope;

  GK_HD explicit Sigmoid(float x) {
    const float small = exponential(-std::fabs(x)), upper = detail::reciprocal(1 + small),
                lower = small * upper;
    value = x < 0 ? lower : upper;
    slope = lower * upper;
  }
};

/// max(x, 0), and NaN for NaN.
GK_HD inline float positive_part(float x) { return x < 0 ? 0 : x; }
/// And 0 for 0.
GK_HD inline float sign_of(float x) { return x > 0 ? 1 : x < 0 ? -1 : x; }

}  // namespace gridkeel::ml

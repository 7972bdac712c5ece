#pragma once

// Forward-mode differentiation: a number that carries its partial derivatives through arithmetic.

#include "settings.hpp"

namespace gridkeel_prelude::detail {

class Dual {
 public:
  Dual() = default;
  constexpr Dual(Real constant) : value_(constant) {}

  /// The unknown that slope number `own` is taken along. Any other `own` gives a constant.
  static Dual unknown(Real value, Index own) {
    return make(value, [&](int k) { return Real(k == own ? 1 : 0); });
  }

  /// f(a), from its value and f'(a).
  static Dual chain(Real value, Real by_a, const Dual& a) {
    // Of cos(sqrt(x)) at 0 the chain rule cannot tell the slope, so zero times infinity stays NaN there.
    if (is_regular(by_a) || (by_a == 0 && a.value_ == 0))
      return make(value, [&](int k) { return by_a * a.slopes_[k]; });
    return make(value, [&](int k) { return times(by_a, a.slopes_[k]); });
  }
  /// f(a, b), from its value and its two partial derivatives.
  static Dual chain(Real value, Real by_a, const Dual& a, Real by_b, const Dual& b) {
    return chain(value, by_a, a) + chain(0, by_b, b);
  }

  friend Real value_of(const Dual& a) { return a.value_; }
  friend Real slope_of(const Dual& a, int k) { return a.slopes_[k]; }

  friend Dual operator+(const Dual& a) { return a; }
  friend Dual operator-(const Dual& a) {
    return make(-a.value_, [&](int k) { return -a.slopes_[k]; });
  }

  friend Dual operator+(const Dual& a, const Dual& b) {
    return make(a.value_ + b.value_, [&](int k) { return a.slopes_[k] + b.slopes_[k]; });
  }
  friend Dual operator+(const Dual& a, Real b) {
    return make(a.value_ + b, [&](int k) { return a.slopes_[k]; });
  }
  friend Dual operator+(Real a, const Dual& b) { return b + a; }

  friend Dual operator-(const Dual& a, const Dual& b) { return a + -b; }
  friend Dual operator-(const Dual& a, Real b) { return a + -b; }
  friend Dual operator-(Real a, const Dual& b) { return -b + a; }

  friend Dual operator*(const Dual& a, const Dual& b) {
    return make(a.value_ * b.value_,
                [&](int k) { return a.slopes_[k] * b.value_ + a.value_ * b.slopes_[k]; });
  }
  friend Dual operator*(const Dual& a, Real b) {
    return make(a.value_ * b, [&](int k) { return a.slopes_[k] * b; });
  }
  friend Dual operator*(Real a, const Dual& b) { return b * a; }

  friend Dual operator/(const Dual& a, const Dual& b) {
    const Real quotient = a.value_ / b.value_;
    const Real inverse = 1 / b.value_;
    return chain(quotient, inverse, a, -quotient * inverse, b);
  }
  friend Dual operator/(const Dual& a, Real b) { return chain(a.value_ / b, 1 / b, a); }
  friend Dual operator/(Real a, const Dual& b) {
    const Real quotient = a / b.value_;
    return chain(quotient, -quotient / b.value_, b);
  }

  Dual& operator+=(const Dual& b) { return *this = *this + b; }
  Dual& operator-=(const Dual& b) { return *this = *this - b; }
  Dual& operator*=(const Dual& b) { return *this = *this * b; }
  Dual& operator/=(const Dual& b) { return *this = *this / b; }

  friend bool operator==(const Dual& a, const Dual& b) { return a.value_ == b.value_; }
  friend bool operator!=(const Dual& a, const Dual& b) { return a.value_ != b.value_; }
  friend bool operator<(const Dual& a, const Dual& b) { return a.value_ < b.value_; }
  friend bool operator>(const Dual& a, const Dual& b) { return a.value_ > b.value_; }
  friend bool operator<=(const Dual& a, const Dual& b) { return a.value_ <= b.value_; }
  friend bool operator>=(const Dual& a, const Dual& b) { return a.value_ >= b.value_; }

 private:
  template <class Slope>
  static Dual make(Real value, const Slope& slope) {
    Dual result(value);
    for (int k = 0; k < dual_width; ++k) result.slopes_[k] = slope(k);
    return result;
  }

  /// Zero times infinity is zero here, so that sqrt(0 x) and 1 / (1 + exp(1000 x)) have their true slopes.
  static Real times(Real a, Real b) { return a == 0 || b == 0 ? 0 : a * b; }
  /// Whether it is finite and not zero, so that a plain product is right.
  static bool is_regular(Real a) { return a != 0 && a * 0 == 0; }

  Real value_ = 0;
  Real slopes_[dual_width] = {};
};

}  // namespace gridkeel_prelude::detail

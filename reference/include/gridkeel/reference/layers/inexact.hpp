#pragma once

// Running error analysis: a formula is written once, in double, and tells what float would cost it.

#include <cmath>
#include <cstdint>

namespace gridkeel::reference::layers {

/// A value, and to first order how far from it the same steps can land in float. That is a GPU's float, whose
/// reciprocal, exp2 and log2 are good to 2 ulps, and which may flush what is not normal to zero.
struct Inexact {
  Inexact(double exact = 0, double bound = 0) : value(exact), error(bound) {}

  double value, error;
};

/// A step's result, with the error that it inherits and so many ulps of its own.
inline Inexact step_result(double value, double inherited, double ulps = 0.5) {
  const double size = std::abs(value);
  const double error = inherited + (size < 0x1p-125 ? size : ulps * 0x1p-23 * size);
  return {value, std::isfinite(error) ? error : 0};
}

inline Inexact operator-(Inexact a) { return {-a.value, a.error}; }
inline Inexact operator+(Inexact a, Inexact b) { return step_result(a.value + b.value, a.error + b.error); }
inline Inexact operator-(Inexact a, Inexact b) { return a + -b; }
inline Inexact operator*(Inexact a, Inexact b) {
  return step_result(a.value * b.value,
                     std::abs(a.value) * b.error + (std::abs(b.value) + b.error) * a.error);
}
inline Inexact operator/(Inexact a, Inexact b) {
  const double quotient = a.value / b.value;
  return step_result(quotient, (a.error + std::abs(quotient) * b.error) / std::abs(b.value), 2.5);
}

inline Inexact abs(Inexact x) { return {std::abs(x.value), x.error}; }
Inexact sqrt(Inexact x);
Inexact exp(Inexact x);
Inexact expm1(Inexact x);
Inexact log(Inexact x);
Inexact log1p(Inexact x);
Inexact tanh(Inexact x);
Inexact erf(Inexact x);
/// For x that is not negative.
Inexact pow(Inexact x, double power);
/// max(x, 0).
Inexact positive_part(Inexact x);
/// 1 from 0 on, and 0 below. Where float could land on the other side, the error is 1.
Inexact heaviside(Inexact x);

/// A sum, whose error is that of adding in a tree.
class Sum {
 public:
  void operator+=(Inexact term) {
    value_ += term.value;
    inherited_ += term.error;
    magnitude_ += std::abs(term.value);
    ++terms_;
  }
  Inexact total() const;
  Inexact mean() const { return total() / static_cast<double>(terms_); }

 private:
  double value_ = 0, inherited_ = 0, magnitude_ = 0;
  std::int64_t terms_ = 0;
};

}  // namespace gridkeel::reference::layers

#pragma once

#include <cmath>
#include <complex>
#include <concepts>

#include "gridkeel/core/types.hpp"

namespace gridkeel {

/// A complex number that kernels can use. It has the layout of std::complex, which is what upload() takes and
/// download() returns, and is aligned so that a GPU loads it in one instruction.
template <std::floating_point T>
struct alignas(2 * sizeof(T)) Complex {
  T re, im;

  Complex() = default;
  GK_HD constexpr Complex(T real, T imaginary = 0) : re(real), im(imaginary) {}
  template <class U>
  GK_HD constexpr explicit Complex(Complex<U> z) : re(static_cast<T>(z.re)), im(static_cast<T>(z.im)) {}
  constexpr Complex(std::complex<T> z) : re(z.real()), im(z.imag()) {}
  constexpr operator std::complex<T>() const { return {re, im}; }

  friend GK_HD constexpr Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend GK_HD constexpr Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend GK_HD constexpr Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend GK_HD constexpr Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend GK_HD constexpr Complex operator*(Complex a, T b) { return {a.re * b, a.im * b}; }
  friend GK_HD constexpr Complex operator*(T a, Complex b) { return b * a; }
  friend GK_HD constexpr Complex operator/(Complex a, T b) { return {a.re / b, a.im / b}; }
  friend GK_HD constexpr bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }

  GK_HD constexpr Complex& operator+=(Complex b) { return *this = *this + b; }
  GK_HD constexpr Complex& operator-=(Complex b) { return *this = *this - b; }
  GK_HD constexpr Complex& operator*=(Complex b) { return *this = *this * b; }
  GK_HD constexpr Complex& operator*=(T b) { return *this = *this * b; }
};

// Real numbers have these too, so that one kernel serves both kinds.
template <class T>
GK_HD constexpr Complex<T> conj(Complex<T> z) {
  return {z.re, -z.im};
}
template <std::floating_point T>
GK_HD constexpr T conj(T x) {
  return x;
}
template <class T>
GK_HD constexpr T real(Complex<T> z) {
  return z.re;
}
template <std::floating_point T>
GK_HD constexpr T real(T x) {
  return x;
}
/// |z|^2.
template <class T>
GK_HD constexpr T abs2(Complex<T> z) {
  return z.re * z.re + z.im * z.im;
}
template <std::floating_point T>
GK_HD constexpr T abs2(T x) {
  return x * x;
}

namespace detail {

template <class T>
struct ScalarTraits {
  using Real = T;
  using Host = T;
  using OnDevice = T;
  using Wide = double;
};
template <class T>
struct ScalarTraits<Complex<T>> {
  using Real = T;
  using Host = std::complex<T>;
  using OnDevice = Complex<T>;
  using Wide = Complex<double>;
};
template <class T>
struct ScalarTraits<std::complex<T>> : ScalarTraits<Complex<T>> {};

/// T in double precision, for sums.
template <class T>
using WideOf = typename ScalarTraits<T>::Wide;

template <class T>
GK_HD constexpr WideOf<T> widen(T x) {
  return static_cast<WideOf<T>>(x);
}

/// exp(2 pi i turns). Whole turns are removed in double, so the result is accurate for any argument.
template <class T>
GK_HD Complex<T> phasor(double turns) {
  const auto half_turns = static_cast<T>(2 * (turns - std::rint(turns)));
  Complex<T> z;
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == sizeof(float)) {
    sincospif(half_turns, &z.im, &z.re);
  } else {
    sincospi(half_turns, &z.im, &z.re);
  }
#else
  const double angle = M_PI * half_turns;
  z = {static_cast<T>(std::cos(angle)), static_cast<T>(std::sin(angle))};
#endif
  return z;
}

}  // namespace detail

/// float for Complex<float>, and T itself for a real T.
template <class T>
using RealOf = typename detail::ScalarTraits<T>::Real;
/// The type that holds a T on the host: std::complex for Complex, else T.
template <class T>
using HostType = typename detail::ScalarTraits<T>::Host;
/// The type that holds a T on a device: Complex for std::complex, else T.
template <class T>
using DeviceType = typename detail::ScalarTraits<T>::OnDevice;

}  // namespace gridkeel

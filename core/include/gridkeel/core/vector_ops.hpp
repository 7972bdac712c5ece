#pragma once

// Operations on Buffers and Spans of float, double, Complex<float> and Complex<double>. Sums are taken in
// double precision and in a fixed order. A function that returns a number waits for it.

#include "gridkeel/core/buffer.hpp"

namespace gridkeel {

namespace detail {
template <class T>
struct VectorOps {
  static void fill(const Device& device, T value, Span<T> x);
  static void scale(const Device& device, T alpha, Span<T> x);
  static void axpy(const Device& device, T alpha, Span<const T> x, Span<T> y);
  static WideOf<T> dot(const Device& device, Span<const T> x, Span<const T> y);
  static double norm(const Device& device, Span<const T> x);
  /// The largest magnitude of any real or imaginary part; NaN if there is one.
  static double largest_part(const Device& device, Span<const T> x);
};
}  // namespace detail

/// x = value.
template <class Vector>
void fill(const Device& device, ElementOf<Vector> value, Vector&& x) {
  detail::VectorOps<ElementOf<Vector>>::fill(device, value, x);
}

/// x = alpha x.
template <class Vector>
void scale(const Device& device, ElementOf<Vector> alpha, Vector&& x) {
  detail::VectorOps<ElementOf<Vector>>::scale(device, alpha, x);
}

/// y = y + alpha x.
template <class Vector>
void axpy(const Device& device, ElementOf<Vector> alpha, Span<const ElementOf<Vector>> x, Vector&& y) {
  detail::VectorOps<ElementOf<Vector>>::axpy(device, alpha, x, y);
}

/// The sum of conj(x[i]) y[i], as a double or a std::complex<double>.
template <class Vector>
HostType<detail::WideOf<ElementOf<Vector>>> dot(const Device& device, const Vector& x,
                                                Span<const ElementOf<Vector>> y) {
  return detail::VectorOps<ElementOf<Vector>>::dot(device, x, y);
}

/// The Euclidean norm, free of overflow and underflow in its squares.
template <class Vector>
double norm(const Device& device, const Vector& x) {
  return detail::VectorOps<ElementOf<Vector>>::norm(device, x);
}

}  // namespace gridkeel

#include "gridkeel/core/vector_ops.hpp"

#include <algorithm>
#include <cmath>

#include "gridkeel/core/reduce.cuh"

namespace gridkeel::detail {
namespace {

template <class T>
struct Fill {
  T value;
  Span<T> x;
  GK_HD void operator()(Index i) const { x[i] = value; }
};

template <class T>
struct Scale {
  T alpha;
  Span<T> x;
  GK_HD void operator()(Index i) const { x[i] *= alpha; }
};

template <class T>
struct AddScaled {
  T alpha;
  Span<const T> x;
  Span<T> y;
  GK_HD void operator()(Index i) const { y[i] += alpha * x[i]; }
};

template <class T>
struct Product {
  Span<const T> x, y;
  GK_HD WideOf<T> operator()(Index i) const { return conj(widen(x[i])) * widen(y[i]); }
};

template <class T>
struct ScaledSquare {
  double factor;
  Span<const T> x;
  GK_HD double operator()(Index i) const { return abs2(widen(x[i]) * factor); }
};

template <class Real>
struct Magnitude {
  const Real* parts;
  GK_HD Real operator()(Index i) const { return std::fabs(parts[i]); }
};

}  // namespace

template <class T>
void VectorOps<T>::fill(const Device& device, T value, Span<T> x) {
  check_span(device, x, "fill: x");
  for_each(device, x.size(), Fill<T>{value, x});
}

template <class T>
void VectorOps<T>::scale(const Device& device, T alpha, Span<T> x) {
  check_span(device, x, "scale: x");
  for_each(device, x.size(), Scale<T>{alpha, x});
}

template <class T>
void VectorOps<T>::axpy(const Device& device, T alpha, Span<const T> x, Span<T> y) {
  check_span(device, x, "axpy: x");
  check_span(device, y, x.size(), "axpy: y");
  if (x.data() != y.data()) check_disjoint(x, y, "axpy: x and y");
  for_each(device, x.size(), AddScaled<T>{alpha, x, y});
}

template <class T>
WideOf<T> VectorOps<T>::dot(const Device& device, Span<const T> x, Span<const T> y) {
  check_span(device, x, "dot: x");
  check_span(device, y, x.size(), "dot: y");
  return transform_reduce(device, x.size(), WideOf<T>(0), Plus{}, Product<T>{x, y});
}

template <class T>
double VectorOps<T>::largest_part(const Device& device, Span<const T> x) {
  using Real = RealOf<T>;
  constexpr Index parts = std::is_same_v<T, Real> ? 1 : 2;
  check_span(device, x, "the vector");
  return transform_reduce(device, x.size() * parts, Real(0), Maximum{},
                          Magnitude<Real>{reinterpret_cast<const Real*>(x.data())});
}

template <class T>
double VectorOps<T>::norm(const Device& device, Span<const T> x) {
  check_span(device, x, "norm: x");
  const auto norm_scaled_by = [&](double factor) {
    return std::sqrt(transform_reduce(device, x.size(), 0.0, Plus{}, ScaledSquare<T>{factor, x})) / factor;
  };
  const double plain = norm_scaled_by(1);
  if (sizeof(RealOf<T>) < sizeof(double) || (plain > 1e-140 && plain < 1e140)) return plain;
  // The squares may have left double's range: bring the largest part near 1 first.
  const double largest = largest_part(device, x);
  if (largest == 0 || !std::isfinite(largest)) return largest;
  return norm_scaled_by(std::ldexp(1.0, std::clamp(-std::ilogb(largest), -1000, 1000)));
}

template struct VectorOps<float>;
template struct VectorOps<double>;
template struct VectorOps<Complex<float>>;
template struct VectorOps<Complex<double>>;

}  // namespace gridkeel::detail

// Chebyshev's iteration on D^-1 A z = D^-1 r from z = 0, for eigenvalues in [lowest, highest]. It stays
// positive definite for those below `lowest` but not for those above `highest`, so that is a bound and no
// estimate.

#include "instantiate.hpp"
#include "matrix_state.hpp"
#include "preconditioners/diagonal.hpp"
#include "primitives.cuh"

namespace gridkeel::sparse {
namespace {

// d = keep d + gain D^-1 (r - A z), then z += d. The first step has no d and no z.
template <class T>
struct ChebyshevStep {
  bool first;
  RealOf<T> keep, gain;
  Span<const RealOf<T>> inverse;
  Span<const T> r, az;
  Span<T> d, z;

  GK_HD void operator()(Index i) const {
    const RealOf<T> factor = gain * inverse[i];
    if (first) {
      z[i] = d[i] = factor * r[i];
      return;
    }
    const T step = keep * d[i] + factor * (r[i] - az[i]);
    const T sum = z[i] + step;
    d[i] = step;
    z[i] = sum;
  }
};

}  // namespace

template <class T>
struct Chebyshev<T>::State {
  std::shared_ptr<MatrixState<T>> matrix;
  int degree;
  double highest;
  Buffer<RealOf<T>> inverse;
  Buffer<T> d, az;
};

template <class T>
Chebyshev<T>::Chebyshev(const Matrix<T>& a, const ChebyshevOptions& options)
    : LinearOperator<T>(a.device(), a.rows(), a.rows()) {
  constexpr int max_degree = 1000;
  if (options.degree < 1 || options.degree > max_degree) {
    throw InvalidArgument("Chebyshev takes a degree from 1 to 1000, not " + std::to_string(options.degree));
  }
  Buffer<RealOf<T>> inverse = inverse_diagonal(a);
  const double highest = scaled_eigenvalue_bound<T>(a.device(), a.to_csr().view(), inverse);
  state_ = std::make_shared<State>(State{a.state(), options.degree, highest, std::move(inverse),
                                         Buffer<T>(a.device(), a.rows()), Buffer<T>(a.device(), a.rows())});
}

template <class T>
void Chebyshev<T>::do_apply(Span<const T> x, Span<T> y, Index count) const {
  using Real = RealOf<T>;
  State& s = *state_;
  // With this ratio the polynomial keeps the interval's eigenvalues within about a half of 1, at any degree.
  const double lowest = s.highest / (2.0 * (s.degree + 1) * (s.degree + 1));
  const double centre = (s.highest + lowest) / 2;
  const double radius = (s.highest - lowest) / 2;
  const Index n = this->rows();
  for (Index i = 0; i < count; ++i) {
    const Span<T> z = y.subspan(i * n, n);
    const auto step = [&](bool first, double keep, double gain) {
      for_each(this->device(), n,
               ChebyshevStep<T>{first, Real(keep), Real(gain), s.inverse, x.subspan(i * n, n), s.az, s.d, z});
    };
    step(true, 0, 1 / centre);
    double rho = radius / centre;
    for (int k = 0; k < s.degree; ++k) {
      s.matrix->multiply({T(1), z, T(0), s.az}, Operation::plain);
      const double next_rho = 1 / (2 * centre / radius - rho);
      step(false, next_rho * rho, 2 * next_rho / radius);
      rho = next_rho;
    }
  }
}

#define GK_INSTANTIATE(T) template class Chebyshev<T>
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

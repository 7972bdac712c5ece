#include "preconditioners/diagonal.hpp"

#include "instantiate.hpp"
#include "primitives.cuh"

namespace gridkeel::sparse {
namespace {

template <class T>
struct Reciprocal {
  Span<const T> values;
  GK_HD RealOf<T> operator()(Index i) const { return 1 / real(values[i]); }
};

template <class Real>
struct IsUnfit {
  Span<const Real> inverse;
  GK_HD bool operator()(Index i) const { return !(inverse[i] > 0) || 1 / inverse[i] == 0; }
};

template <class T>
struct ScaleBy {
  Span<const RealOf<T>> factors;
  Span<const T> x;
  GK_HD T operator()(Index i) const { return factors[i] * x[i]; }
};

/// A row's absolute sum in D^-1 A, or in the similar matrix D^-1/2 A D^-1/2.
template <class T>
struct ScaledRowSum {
  CsrView<T> csr;
  Span<const RealOf<T>> inverse;
  bool both_sides;

  GK_HD double operator()(Index row) const {
    const auto root = [this](Index i) { return std::sqrt(static_cast<double>(inverse[i])); };
    double sum = 0;
    for (Index k = csr.row_offsets[row]; k < csr.row_offsets[row + 1]; ++k) {
      sum += magnitude(csr.values[k]) * root(both_sides ? csr.column_indices[k] : row);
    }
    return sum * root(row);
  }
};

}  // namespace

void refuse_not_positive_definite(const std::string& what, Index row) {
  throw NotPositiveDefinite(
      "the matrix is not positive definite: " + what + " in row " + std::to_string(row) + ", counted from 0",
      row);
}

template <class T>
Buffer<RealOf<T>> inverse_diagonal(const Matrix<T>& a) {
  if (a.rows() != a.columns()) {
    throw InvalidArgument("a preconditioner needs a square matrix, not " + std::to_string(a.rows()) + " by " +
                          std::to_string(a.columns()));
  }
  auto inverse = tabulate<RealOf<T>>(a.device(), a.rows(), Reciprocal<T>{a.diagonal()});
  if (const auto row = find_first(a.device(), a.rows(), IsUnfit<RealOf<T>>{inverse})) {
    refuse_not_positive_definite("its diagonal is zero, negative or not finite", *row);
  }
  return inverse;
}

template <class T>
double scaled_eigenvalue_bound(const Device& device, const CsrView<T>& csr, Span<const RealOf<T>> inverse) {
  const auto bound = [&](bool both_sides) {
    return transform_reduce(device, csr.rows, 1.0, Maximum{}, ScaledRowSum<T>{csr, inverse, both_sides});
  };
  const double least = detail::smaller(bound(false), bound(true));
  if (!std::isfinite(least)) throw InvalidArgument("the matrix holds a NaN or an infinity");
  return least;
}

template <class T>
Jacobi<T>::Jacobi(const Matrix<T>& a)
    : LinearOperator<T>(a.device(), a.rows(), a.rows()), inverse_(inverse_diagonal(a)) {}

template <class T>
void Jacobi<T>::do_apply(Span<const T> x, Span<T> y, Index count) const {
  const Index n = this->rows();
  for (Index i = 0; i < count; ++i) {
    for_each(this->device(), n,
             Tabulate<ScaleBy<T>, T>{{inverse_, x.subspan(i * n, n)}, y.subspan(i * n, n)});
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): it takes >> for a shift.
#define GK_INSTANTIATE(T)                                                                           \
  template Buffer<RealOf<T>> inverse_diagonal(const Matrix<T>&);                                    \
  template double scaled_eigenvalue_bound(const Device&, const CsrView<T>&, Span<const RealOf<T>>); \
  template class Jacobi<T>
// NOLINTEND(bugprone-macro-parentheses)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

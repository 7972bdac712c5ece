#include "instantiate.hpp"
#include "preconditioners/cholesky_factor.hpp"
#include "preconditioners/diagonal.hpp"
#include "primitives.cuh"

namespace gridkeel::sparse {
namespace {

template <class T>
struct LengthToDiagonal {
  CsrView<T> csr;

  GK_HD Index operator()(Index row) const {
    const Index first = csr.row_offsets[row];
    return lower_bound(csr.column_indices.data(), first, csr.row_offsets[row + 1], row + 1) - first;
  }
};

template <class T>
struct CopyShiftedRow {
  CsrView<T> csr;
  RealOf<T> diagonal_factor;
  Span<const std::int32_t> offsets;
  Span<std::int32_t> columns;
  Span<T> values;

  GK_HD void operator()(Index row) const {
    for (Index from = csr.row_offsets[row], to = offsets[row]; to < offsets[row + 1]; ++from, ++to) {
      columns[to] = csr.column_indices[from];
      values[to] = columns[to] == row ? T(diagonal_factor * real(csr.values[from])) : csr.values[from];
    }
  }
};

template <class T>
struct HasBadPivot {
  CsrView<T> factor;
  GK_HD bool operator()(Index row) const {
    return !(real(factor.values[factor.row_offsets[row + 1] - 1]) > 0);
  }
};

template <class T>
CsrArrays<T> room_for_lower_triangle(const Device& device, const CsrView<T>& csr) {
  const Starts rows = lay_end_to_end(device, csr.rows, LengthToDiagonal<T>{csr});
  return {csr.rows, csr.rows, converted_copy<std::int32_t>(device, rows.places.span()),
          Buffer<std::int32_t>(device, rows.total), Buffer<T>(device, rows.total)};
}

template <class T>
CholeskyFactorPointer<T> make_factor(const Device& device, CsrArrays<T>& triangle) {
#if GRIDKEEL_HAS_CUDA
  if (device.backend() == Backend::cuda) return make_cusparse_factor(device, triangle);
#endif
  return make_cpu_factor(device, triangle);
}

}  // namespace

template <class T>
struct IncompleteCholesky<T>::State {
  CsrArrays<T> triangle;
  CholeskyFactorPointer<T> factor;
  double shift = 0;
};

// Manteuffel's shift. One that makes the matrix diagonally dominant always succeeds.
template <class T>
IncompleteCholesky<T>::IncompleteCholesky(const Matrix<T>& a)
    : LinearOperator<T>(a.device(), a.rows(), a.rows()), state_(std::make_shared<State>()) {
  constexpr double first_shift = 1e-3;
  const Device& device = a.device();
  const auto inverse = inverse_diagonal(a);
  if (a.rows() == 0) return;
  const CsrArrays<T> csr = a.to_csr();
  const double dominant_shift = scaled_eigenvalue_bound<T>(device, csr.view(), inverse);
  auto& [triangle, factor, shift] = *state_;
  triangle = room_for_lower_triangle(device, csr.view());
  for (;; shift = detail::larger(2 * shift, first_shift)) {
    for_each(device, a.rows(),
             CopyShiftedRow<T>{csr.view(), RealOf<T>(1 + shift), triangle.row_offsets,
                               triangle.column_indices, triangle.values},
             by_rows);
    factor = make_factor(device, triangle);
    const bool finished = factor->factorize();
    const auto bad_row = find_first(device, a.rows(), HasBadPivot<T>{triangle.view()});
    if (finished && !bad_row) break;
    if (shift > dominant_shift) {
      refuse_not_positive_definite("its incomplete factor fails at any shift", bad_row.value_or(0));
    }
  }
  factor->prepare_solves();
}

template <class T>
double IncompleteCholesky<T>::shift() const {
  return state_->shift;
}

template <class T>
void IncompleteCholesky<T>::do_apply(Span<const T> x, Span<T> y, Index count) const {
  const Index n = this->rows();
  for (Index i = 0; i < count; ++i) state_->factor->solve(x.subspan(i * n, n), y.subspan(i * n, n));
}

#define GK_INSTANTIATE(T) template class IncompleteCholesky<T>
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

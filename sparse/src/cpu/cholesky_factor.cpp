// On one thread: each row waits for earlier ones.

#include "preconditioners/cholesky_factor.hpp"

#include <vector>

#include "gridkeel/core/detail/execution.hpp"
#include "instantiate.hpp"

namespace gridkeel::sparse {
namespace {

template <class T>
class CpuFactor final : public CholeskyFactor<T> {
 public:
  CpuFactor(Device device, CsrArrays<T>& triangle)
      : device_(std::move(device)),
        rows_(triangle.rows),
        offsets_(triangle.row_offsets),
        columns_(triangle.column_indices),
        values_(triangle.values) {}

  // l(i, j) = (a(i, j) - sum of l(i, k) conj(l(j, k)) over k < j) / l(j, j), and its root for j = i.
  bool factorize() override {
    const detail::DeviceScope scope(device_);
    std::vector<T> dense_row(rows_, T(0));
    for (Index i = 0; i < rows_; ++i) {
      for (Index k = offsets_[i]; k < diagonal(i); ++k) {
        const Index j = columns_[k];
        values_[k] = (values_[k] - conj_row_times(j, dense_row.data())) / pivot(j);
        dense_row[j] = values_[k];
      }
      const RealOf<T> square = real(values_[diagonal(i)] - conj_row_times(i, dense_row.data()));
      values_[diagonal(i)] = T(square > 0 ? std::sqrt(square) : 0);
      if (!(square > 0)) return false;
      for (Index k = offsets_[i]; k < diagonal(i); ++k) dense_row[columns_[k]] = T(0);
    }
    return true;
  }

  void solve(Span<const T> r, Span<T> z) override {
    const detail::DeviceScope scope(device_);
    for (Index i = 0; i < rows_; ++i) {
      T rest = r[i];
      for (Index k = offsets_[i]; k < diagonal(i); ++k) rest -= values_[k] * z[columns_[k]];
      z[i] = rest / pivot(i);
    }
    for (Index i = rows_; i-- > 0;) {
      const T solved = z[i] = z[i] / pivot(i);
      for (Index k = offsets_[i]; k < diagonal(i); ++k) z[columns_[k]] -= conj(values_[k]) * solved;
    }
  }

 private:
  Index diagonal(Index row) const { return offsets_[row + 1] - 1; }
  RealOf<T> pivot(Index row) const { return real(values_[diagonal(row)]); }

  T conj_row_times(Index row, const T* dense) const {
    T sum(0);
    for (Index k = offsets_[row]; k < diagonal(row); ++k) sum += conj(values_[k]) * dense[columns_[k]];
    return sum;
  }

  Device device_;
  Index rows_;
  Span<const std::int32_t> offsets_, columns_;
  Span<T> values_;
};

}  // namespace

template <class T>
CholeskyFactorPointer<T> make_cpu_factor(const Device& device, CsrArrays<T>& triangle) {
  return std::make_unique<CpuFactor<T>>(device, triangle);
}

#define GK_INSTANTIATE(T) template CholeskyFactorPointer<T> make_cpu_factor(const Device&, CsrArrays<T>&)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

// Element j of a row's part of its block lies at j * rows + row, so that neighbouring threads read
// neighbouring elements.

#include "instantiate.hpp"
#include "matrix_state.hpp"
#include "preconditioners/diagonal.hpp"
#include "primitives.cuh"

namespace gridkeel::sparse {
namespace {

constexpr int max_block_size = 32;

/// Gauss-Jordan in place. A positive definite block needs no pivoting; at a pivot that is not positive the
/// row is marked.
template <class T>
struct InvertBlock {
  Index rows;
  int size;
  Span<T> blocks;
  Span<std::uint8_t> failed;

  GK_HD void operator()(Index block) const {
    const Index first = block * size;
    const auto n = static_cast<int>(detail::smaller<Index>(size, rows - first));
    const auto at = [&](int i, int j) -> T& { return blocks[j * rows + first + i]; };
    for (int k = 0; k < n; ++k) {
      const RealOf<T> pivot = real(at(k, k));
      if (!(pivot > 0)) {
        failed[first + k] = 1;
        return;
      }
      at(k, k) = T(1);
      for (int j = 0; j < n; ++j) at(k, j) = at(k, j) / pivot;
      for (int i = 0; i < n; ++i) {
        if (i == k) continue;
        const T factor = at(i, k);
        at(i, k) = T(0);
        for (int j = 0; j < n; ++j) at(i, j) -= factor * at(k, j);
      }
    }
    // Rounding leaves the inverse not quite Hermitian, which CG needs it to be.
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j) {
        at(i, j) = RealOf<T>(0.5) * (at(i, j) + conj(at(j, i)));
        at(j, i) = conj(at(i, j));
      }
    }
  }
};

template <class T>
struct MultiplyByBlock {
  int size;
  Span<const T> blocks, x;

  GK_HD T operator()(Index row) const {
    const Index first = row - static_cast<int>(row) % size;
    const auto n = static_cast<int>(detail::smaller<Index>(size, x.size() - first));
    T sum(0);
    for (int j = 0; j < n; ++j) sum += blocks[j * x.size() + row] * x[first + j];
    return sum;
  }
};

}  // namespace

template <class T>
BlockJacobi<T>::BlockJacobi(const Matrix<T>& a, const BlockJacobiOptions& options)
    : LinearOperator<T>(a.device(), a.rows(), a.rows()), block_size_(options.block_size) {
  if (block_size_ < 1 || block_size_ > max_block_size) {
    throw InvalidArgument("block Jacobi takes a block size from 1 to 32, not " + std::to_string(block_size_));
  }
  inverse_diagonal(a);  // for its checks
  const Device& device = a.device();
  inverses_ = zeros<T>(device, a.rows() * block_size_);
  a.state()->storage->add_diagonal_blocks(block_size_, inverses_);
  auto failed = zeros<std::uint8_t>(device, a.rows());
  for_each(device, detail::ceil_div(a.rows(), block_size_),
           InvertBlock<T>{a.rows(), block_size_, inverses_, failed}, LaunchOptions{.grain = 64});
  if (const auto row = find_first(device, a.rows(), Element<std::uint8_t>{failed})) {
    refuse_not_positive_definite("a block on its diagonal has a pivot that is not positive", *row);
  }
}

template <class T>
void BlockJacobi<T>::do_apply(Span<const T> x, Span<T> y, Index count) const {
  const Index n = this->rows();
  for (Index i = 0; i < count; ++i) {
    const MultiplyByBlock<T> multiply{block_size_, inverses_, x.subspan(i * n, n)};
    for_each(this->device(), n, Tabulate<MultiplyByBlock<T>, T>{multiply, y.subspan(i * n, n)}, by_rows);
  }
}

#define GK_INSTANTIATE(T) template class BlockJacobi<T>
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

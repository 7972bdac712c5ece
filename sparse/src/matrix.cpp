#include "gridkeel/sparse/matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "input.hpp"
#include "instantiate.hpp"
#include "matrix_state.hpp"
#include "symmetry.hpp"

namespace gridkeel::sparse {
namespace {

template <class T>
std::shared_ptr<MatrixState<T>> make_state(const Device& device, const Places& places, Span<const T> values,
                                           const MatrixOptions& options) {
  auto state = std::make_shared<MatrixState<T>>(device, places, options);
  state->set_values(values);
  return state;
}

template <class T>
std::shared_ptr<MatrixState<T>> make_state(const Device& device, const Triplets& triplets,
                                           const MatrixOptions& options) {
  const Places places = places_of(device, triplets);
  return make_state<T>(device, places, values_of<T>(device, triplets), options);
}

}  // namespace

std::string_view to_string(Format format) {
  constexpr std::array names{"automatic", "coo", "csr", "ell", "hyb", "sell"};
  return names.at(static_cast<std::size_t>(format));
}

std::string_view to_string(Engine engine) {
  constexpr std::array names{"automatic", "gridkeel", "cusparse"};
  return names.at(static_cast<std::size_t>(engine));
}

template <class T>
Matrix<T>::Matrix(std::shared_ptr<MatrixState<T>> state)
    : LinearOperator<T>(state->device, state->rows, state->columns), state_(std::move(state)) {}

template <class T>
Matrix<T>::Matrix(const Device& device, const Triplets& triplets, const MatrixOptions& options)
    : Matrix(make_state<T>(device, triplets, options)) {}

template <class T>
template <class Int>
Matrix<T>::Matrix(const Device& device, const CsrView<T, Int>& csr, const MatrixOptions& options)
    : Matrix(make_state(device,
                        places_of_csr(device, csr.rows, csr.columns, csr.row_offsets, csr.column_indices),
                        csr.values, options)) {}

template <class T>
template <class Int>
Matrix<T>::Matrix(const Device& device, const CooView<T, Int>& coo, const MatrixOptions& options)
    : Matrix(make_state(device,
                        places_of_coo(device, coo.rows, coo.columns, coo.row_indices, coo.column_indices),
                        coo.values, options)) {}

template <class T>
template <class Int>
Matrix<T> Matrix<T>::borrow(const Device& device, const CsrView<T, Int>& csr, const MatrixOptions& options) {
  return Matrix(std::make_shared<MatrixState<T>>(device, csr, options));
}

template <class T>
void Matrix<T>::multiply(T alpha, Span<const T> x, T beta, Span<T> y, Operation operation) const {
  detail::check_span(this->device(), x, "multiply: x");
  detail::check_span(this->device(), y, "multiply: y");
  detail::check_disjoint(x, y, "multiply: x and y");
  const bool plain = operation == Operation::plain;
  const Index count = detail::count_vectors(x.size(), plain ? this->columns() : this->rows(), y.size(),
                                            plain ? this->rows() : this->columns());
  if (count > 0) state_->multiply({alpha, x, beta, y, count}, operation);
}

template <class T>
void Matrix<T>::do_apply(Span<const T> x, Span<T> y, Index count) const {
  state_->multiply({T(1), x, T(0), y, count}, Operation::plain);
}

template <class T>
void Matrix<T>::do_adjoint(Span<const T> y, Span<T> x, Index count) const {
  state_->multiply({T(1), y, T(0), x, count}, Operation::adjoint);
}

template <class T>
bool Matrix<T>::apply_with_energy(Span<const T> x, Span<T> y, double* energy) const {
  return state_->storage->multiply_with_energy(x, y, energy);
}

template <class T>
void Matrix<T>::set_values(Span<const T> values) {
  state_->set_values(values);
}

template <class T>
Matrix<T> Matrix<T>::converted(const MatrixOptions& options) const {
  return {this->device(), to_csr().view(), options};
}

template <class T>
CsrArrays<T> Matrix<T>::to_csr() const {
  return assemble(this->device(), state_->read());
}

template <class T>
Buffer<T> Matrix<T>::diagonal() const {
  Buffer<T> entries = zeros<T>(this->device(), std::min(this->rows(), this->columns()));
  state_->storage->add_diagonal_blocks(1, entries);
  return entries;
}

template <class T>
std::optional<Asymmetry> Matrix<T>::find_asymmetry(std::optional<double> tolerance) const {
  if (this->rows() != this->columns()) {
    throw InvalidArgument(fmt::format("the matrix is {} by {}, not square", this->rows(), this->columns()));
  }
  const Asymmetry largest = largest_asymmetry(this->device(), to_csr());
  if (largest.size > tolerance.value_or(std::sqrt(std::numeric_limits<RealOf<T>>::epsilon()))) return largest;
  return std::nullopt;
}

template <class T>
void Matrix<T>::require_hermitian(Span<T> spare_u, Span<T> spare_v, Span<T> spare_product) const {
  if (!state_->known_hermitian && !seems_hermitian(*this, spare_u, spare_v, spare_product)) {
    if (const auto found = find_asymmetry()) {
      constexpr bool is_real = std::is_floating_point_v<T>;
      throw InvalidArgument(fmt::format(
          "the matrix is not {0}, as CG needs: entry ({1}, {2}), counted from 0, differs from {3}({2}, {1}) "
          "by {4:.2g} of its size",
          is_real ? "symmetric" : "Hermitian", found->row, found->column, is_real ? "" : "the conjugate of ",
          found->size));
    }
  }
  // Borrowed values may change unseen.
  state_->known_hermitian = !state_->is_borrowed();
}

template <class T>
Index Matrix<T>::nonzeros() const {
  return state_->nonzeros;
}
template <class T>
Format Matrix<T>::format() const {
  return state_->format;
}
template <class T>
Engine Matrix<T>::engine() const {
  return state_->engine;
}
template <class T>
Index Matrix<T>::bytes() const {
  return state_->bytes();
}
template <class T>
const std::vector<std::string>& Matrix<T>::warnings() const {
  return state_->warnings;
}

#define GK_INSTANTIATE_INDICES(T, Int)                                                     \
  template Matrix<T>::Matrix(const Device&, const CsrView<T, Int>&, const MatrixOptions&); \
  template Matrix<T>::Matrix(const Device&, const CooView<T, Int>&, const MatrixOptions&); \
  template Matrix<T> Matrix<T>::borrow(const Device&, const CsrView<T, Int>&, const MatrixOptions&)
#define GK_INSTANTIATE(T)                  \
  template class Matrix<T>;                \
  GK_INSTANTIATE_INDICES(T, std::int32_t); \
  GK_INSTANTIATE_INDICES(T, std::int64_t)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

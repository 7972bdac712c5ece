#pragma once

#include <random>
#include <vector>

#include "gridkeel/reference/compare.hpp"
#include "gridkeel/reference/sparse.hpp"
#include "gridkeel/sparse/matrix.hpp"
#include "support/devices.hpp"

namespace gridkeel::testing {

template <class T>
constexpr bool is_complex = !std::is_floating_point_v<T>;

/// What a product's rounding stays below.
template <class T>
constexpr double rounding = sizeof(RealOf<T>) == 4 ? 1e-5 : 1e-13;

sparse::Triplets triplets_of(Index rows, Index columns, const std::vector<reference::Entry>& entries);

/// Rows of the given lengths, shuffled, in random columns at most `reach` from the diagonal. Some may repeat.
sparse::Triplets random_matrix(const std::vector<Index>& lengths, Index columns, bool complex,
                               Index reach = sparse::max_size);

/// A 2-D stencil with random coefficients. The complex one has random phases, and the same eigenvalues.
sparse::Triplets positive_definite(Index width, Index height, bool complex);

/// Every format, with every engine that the device has for it.
std::vector<sparse::MatrixOptions> every_format(const Device& device);
std::string describe(const sparse::MatrixOptions& options);

template <class T>
std::vector<HostType<T>> random_vector(Index n, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<RealOf<T>> normal;
  std::vector<HostType<T>> values(n);
  for (auto& value : values) {
    value = normal(random);
    if constexpr (is_complex<T>) value.imag(normal(random));
  }
  return values;
}

/// The relative error of op(A) x for a random x, into a y that holds NaN.
template <class T>
double product_error(const sparse::Matrix<T>& a, const reference::SparseMatrix& exact,
                     sparse::Operation operation = sparse::Operation::plain) {
  const bool plain = operation == sparse::Operation::plain;
  const auto x = random_vector<T>(plain ? a.columns() : a.rows());
  auto y = upload(a.device(), std::vector<HostType<T>>(plain ? a.rows() : a.columns(), NAN));
  a.multiply(T(1), upload(a.device(), x), T(0), y, operation);
  const auto times_x = [&](const auto& matrix) {
    return reference::multiply(matrix, reference::to_vector(x));
  };
  if (plain) return reference::relative_error(download(y), times_x(exact));
  return reference::relative_error(
      download(y), times_x(operation == sparse::Operation::adjoint ? reference::adjoint(exact)
                                                                   : reference::transposed(exact)));
}

/// |b - A x| / |b|, by the reference.
template <class T>
double true_residual(const sparse::Triplets& a, const Buffer<T>& x, const Buffer<T>& b) {
  return reference::relative_error(
      reference::multiply(reference::to_sparse(a), reference::to_vector(download(x))), download(b));
}

}  // namespace gridkeel::testing

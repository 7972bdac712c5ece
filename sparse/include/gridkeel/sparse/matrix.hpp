#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gridkeel/core/detail/solver_hooks.hpp"
#include "gridkeel/core/linear_operator.hpp"
#include "gridkeel/sparse/arrays.hpp"
#include "gridkeel/sparse/triplets.hpp"

namespace gridkeel::sparse {

enum class Format : std::uint8_t {
  automatic,  ///< Chosen from the lengths of the rows.
  coo,
  csr,
  ell,   ///< Every row padded to the longest.
  hyb,   ///< ELL for a typical row's worth of entries, and COO for the rest.
  sell,  ///< Sliced ELL: each 32 rows padded to their longest, with narrow column offsets.
};

/// Whose kernels multiply. cuSPARSE needs a GPU, and the format csr or coo.
enum class Engine : std::uint8_t { automatic, gridkeel, cusparse };

enum class Operation : std::uint8_t { plain, transpose, adjoint };

/// The enumerator's name.
std::string_view to_string(Format format);
std::string_view to_string(Engine engine);

struct MatrixOptions {
  Format format = Format::automatic;
  Engine engine = Engine::automatic;
};

/// A place where a(row, column) is not conj(a(column, row)).
struct Asymmetry {
  Index row = 0;
  Index column = 0;
  /// Their difference over the largest of the two and sqrt|a(row, row) a(column, column)|.
  double size = 0;
};

/// Not part of the interface.
template <class T>
class MatrixState;

/// A sparse matrix of float, double or their Complex types on a device. Every way to make one checks the
/// indices, and waits. A product gives the same bits on every run.
template <class T>
class Matrix : public LinearOperator<T>, public detail::SolverHooks<T> {
 public:
  Matrix(const Device& device, const Triplets& triplets, const MatrixOptions& options = {});
  /// Copies arrays that are on the device.
  template <class Int>
  Matrix(const Device& device, const CsrView<T, Int>& csr, const MatrixOptions& options = {});
  template <class Int>
  Matrix(const Device& device, const CooView<T, Int>& coo, const MatrixOptions& options = {});

  /// Copies contiguous host ranges, such as std::vectors, that mean what CsrView's and CooView's arrays do.
  template <class Indices, class Values>
  static Matrix from_csr(const Device& device, Index rows, Index columns, const Indices& row_offsets,
                         const Indices& column_indices, const Values& values,
                         const MatrixOptions& options = {}) {
    const auto offsets = upload(device, row_offsets);
    using View = CsrView<T, ElementOf<decltype(offsets)>>;
    return {device, View{rows, columns, offsets, upload(device, column_indices), upload(device, values)},
            options};
  }
  template <class Indices, class Values>
  static Matrix from_coo(const Device& device, Index rows, Index columns, const Indices& row_indices,
                         const Indices& column_indices, const Values& values,
                         const MatrixOptions& options = {}) {
    const auto indices = upload(device, row_indices);
    using View = CooView<T, ElementOf<decltype(indices)>>;
    return {device, View{rows, columns, indices, upload(device, column_indices), upload(device, values)},
            options};
  }

  /// Multiplies with the caller's arrays themselves, which must outlive the matrix and keep their indices.
  /// Their values may change between products. The format is csr.
  template <class Int>
  static Matrix borrow(const Device& device, const CsrView<T, Int>& csr, const MatrixOptions& options = {});

  Matrix(Matrix&&) noexcept = default;
  Matrix& operator=(Matrix&&) noexcept = default;
  ~Matrix() override = default;

  /// Enqueues y = alpha op(A) x + beta y, for one vector or several end to end. With beta = 0, y is not read.
  /// The first product with a transpose makes a transposed copy, and waits for that.
  void multiply(T alpha, Span<const T> x, T beta, Span<T> y, Operation operation = Operation::plain) const;

  /// Enqueues new values for the same entries, in the order in which the matrix was given them. A borrowed
  /// matrix refuses: write to its array instead.
  void set_values(Span<const T> values);

  /// A copy in another format. Its set_values() takes the order of to_csr().
  Matrix converted(const MatrixOptions& options) const;
  CsrArrays<T> to_csr() const;
  Buffer<T> diagonal() const;
  /// The largest asymmetry of a square matrix, if it is above `tolerance`: by default the square root of T's
  /// rounding unit. This takes a copy of the matrix while it runs.
  std::optional<Asymmetry> find_asymmetry(std::optional<double> tolerance = {}) const;

  /// The entries stored, without padding. Zeros that were given count.
  Index nonzeros() const;
  /// Never `automatic`.
  Format format() const;
  Engine engine() const;
  /// The device memory that the matrix owns.
  Index bytes() const;
  /// Why the format that was asked for is a poor one, if it is.
  const std::vector<std::string>& warnings() const;

  bool has_adjoint() const override { return true; }
  bool capturable() const override { return true; }

  /// For gridkeel's own use.
  const std::shared_ptr<MatrixState<T>>& state() const { return state_; }

 private:
  explicit Matrix(std::shared_ptr<MatrixState<T>> state);

  void do_apply(Span<const T> x, Span<T> y, Index count) const override;
  void do_adjoint(Span<const T> y, Span<T> x, Index count) const override;
  bool apply_with_energy(Span<const T> x, Span<T> y, double* energy) const override;
  void require_hermitian(Span<T> spare_u, Span<T> spare_v, Span<T> spare_product) const override;

  std::shared_ptr<MatrixState<T>> state_;
};

}  // namespace gridkeel::sparse

#pragma once

// Operators near the inverse of a Hermitian positive definite matrix, for solvers::cg. Each is made from the
// values that the matrix has then, so make it anew when they change. Each throws NotPositiveDefinite for a
// diagonal entry that is not positive.

#include <memory>

#include "gridkeel/sparse/matrix.hpp"

namespace gridkeel::sparse {

class NotPositiveDefinite : public InvalidArgument {
 public:
  NotPositiveDefinite(const std::string& message, Index row) : InvalidArgument(message), row_(row) {}
  /// Where it showed, counted from 0.
  Index row() const { return row_; }

 private:
  Index row_;
};

/// The inverse of the diagonal. CG applies it within its own passes.
template <class T>
class Jacobi : public LinearOperator<T>, public detail::SolverHooks<T> {
 public:
  explicit Jacobi(const Matrix<T>& a);
  bool capturable() const override { return true; }

 private:
  void do_apply(Span<const T> x, Span<T> y, Index count) const override;
  Span<const RealOf<T>> as_diagonal() const override { return inverse_; }

  Buffer<RealOf<T>> inverse_;
};

struct BlockJacobiOptions {
  /// From 1 to 32. A multiple of the unknowns at each node of a mesh serves best.
  int block_size = 12;
};

/// The inverse of the blocks along the diagonal. It holds block_size vectors' worth of memory.
template <class T>
class BlockJacobi : public LinearOperator<T> {
 public:
  explicit BlockJacobi(const Matrix<T>& a, const BlockJacobiOptions& options = {});
  bool capturable() const override { return true; }

 private:
  void do_apply(Span<const T> x, Span<T> y, Index count) const override;

  int block_size_;
  Buffer<T> inverses_;
};

struct ChebyshevOptions {
  /// The products with the matrix in one application.
  int degree = 3;
};

/// A Chebyshev polynomial in the Jacobi-scaled matrix. It trades CG's dot products for products with the
/// matrix, which it shares: unlike the others, it may turn indefinite if it is kept for new values.
template <class T>
class Chebyshev : public LinearOperator<T> {
 public:
  explicit Chebyshev(const Matrix<T>& a, const ChebyshevOptions& options = {});
  bool capturable() const override { return true; }

 private:
  struct State;
  void do_apply(Span<const T> x, Span<T> y, Index count) const override;

  std::shared_ptr<State> state_;
};

/// (L L^H)^-1, where L is the Cholesky factor kept to the matrix's own pattern: IC(0). cuSPARSE does the work
/// on a GPU, and does not promise the same bits on every run.
template <class T>
class IncompleteCholesky : public LinearOperator<T> {
 public:
  explicit IncompleteCholesky(const Matrix<T>& a);
  bool capturable() const override { return true; }

  /// Such a factor may not exist, even for a positive definite A. It is then that of A + shift diag(A), for
  /// the first of 0.001, 0.002, 0.004 and so on that has one.
  double shift() const;

 private:
  struct State;
  void do_apply(Span<const T> x, Span<T> y, Index count) const override;

  std::shared_ptr<State> state_;
};

}  // namespace gridkeel::sparse

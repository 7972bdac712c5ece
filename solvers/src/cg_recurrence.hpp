#pragma once

#include <functional>

#include "cg_kernels.hpp"
#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/detail/execution.hpp"
#include "gridkeel/core/detail/solver_hooks.hpp"
#include "gridkeel/solvers/cg.hpp"

namespace gridkeel::solvers {

/// One run of the recurrence, from a recomputed residual until its estimate of |r| is down to `target`.
struct Leg {
  double residual;
  double target;
  Index first_iteration;
  Index iteration_limit;
  bool conjugate;
  /// If set, gets each iteration's number and estimate of |r|, and returns whether to go on.
  std::function<bool(Index, double)> observe;
  /// Whether `observe` must hear of each iteration before the next begins.
  bool at_once;
};

struct LegEnd {
  Index iterations = 0;
  /// `converged` unless a step could not be taken, or the observer said stop.
  Status breakdown = Status::converged;
};

/// CG's vectors and its iteration.
template <class T>
class CgRecurrence {
 public:
  /// `preconditioner` may be null.
  CgRecurrence(const LinearOperator<T>& a, const LinearOperator<T>* preconditioner);
  CgRecurrence(const CgRecurrence&) = delete;
  CgRecurrence& operator=(const CgRecurrence&) = delete;

  const Device& device() const { return a_.device(); }
  Index size() const { return a_.rows(); }

  /// Throws InvalidArgument if the operator can tell that it is not.
  void require_hermitian();
  /// Sets r = b - A x, and returns its norm.
  double recompute_residual(Span<const T> b, Span<const T> x);
  LegEnd iterate(Span<T> x, const Leg& leg);

 private:
  void enqueue_iteration();

  const LinearOperator<T>& a_;
  const detail::SolverHooks<T>* hooks_;
  const LinearOperator<T>* preconditioner_;
  Buffer<T> r_, p_, q_;
  Buffer<CgScalars<T>> scalars_;
  Buffer<double> log_;
  CgKernels<T> kernels_;
  detail::Loop loop_;
};

/// CgPlan::solve, or with `conjugate` false the same by steepest descent.
template <class T>
Report solve_by_recurrence(CgRecurrence<T>& recurrence, Span<const T> b, Span<T> x, const CgOptions& options,
                           bool conjugate);

}  // namespace gridkeel::solvers

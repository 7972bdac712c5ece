#pragma once

#include <memory>

#include "gridkeel/solvers/cg.hpp"
#include "gridkeel/solvers/poisson.hpp"

namespace gridkeel::solvers {

struct MultigridOptions {
  /// As for CG, with one cycle to an iteration, but at most 200 of them by default.
  CgOptions iteration;
  /// Whether the cycles precondition CG. Alone they are slower, above all where the coefficient jumps.
  bool with_cg = true;
};

struct [[nodiscard]] MultigridReport : Report {
  Balance balance;
};

/// Also tells of an imbalance.
std::ostream& operator<<(std::ostream& stream, const MultigridReport& report);

/// Geometric multigrid for div(a grad u) - shift u = f, on grids of any size.
template <class T>
class Multigrid {
 public:
  /// `coefficient` is a at the grid's points, positive and finite; empty for a = 1. Between two points it is
  /// their harmonic mean. The plan keeps what it needs of it.
  Multigrid(const Device& device, const PoissonProblem& problem, Span<const T> coefficient = {});
  Multigrid(Multigrid&&) noexcept;
  Multigrid& operator=(Multigrid&&) noexcept;
  ~Multigrid();

  /// A new coefficient on the same grid, which costs about as much as a cycle.
  void set_coefficient(Span<const T> coefficient);

  /// Starts from u, and waits for the result. Refuses an f or a value that is not finite.
  MultigridReport solve(Span<const T> f, Span<T> u, const BoundaryValues<T>& values = {},
                        const MultigridOptions& options = {});

  /// shift - div(a grad), with boundary values of zero: symmetric, and positive definite unless the problem
  /// needs a balance. On nodes it leaves out the Dirichlet walls, and halves a row for each wall that it is
  /// on.
  const LinearOperator<T>& matrix() const;
  /// One cycle from zero: a preconditioner for matrix(), or for an operator near it.
  const LinearOperator<T>& cycle() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gridkeel::solvers

#pragma once

// Limited-memory BFGS, for a smooth function of a Buffer or Span of float or double. It starts from x, waits
// for the result, and leaves the last accepted point in x, also when the objective or the callback throws.
// In between x is work space, and the objective may be given other arrays.

#include <functional>
#include <optional>

#include "gridkeel/core/objective.hpp"
#include "gridkeel/solvers/bounds.hpp"
#include "gridkeel/solvers/minimize_report.hpp"

namespace gridkeel::solvers {

struct LbfgsOptions {
  /// How many steps are remembered. Each takes two vectors.
  int history = 10;
  /// Converged once MinimizeReport::gradient_norm is at most this. By default 1e-6 in double and 1e-3 in
  /// float.
  std::optional<double> gradient_tolerance;
  /// Stalled once an iteration lowers f by less than value_tolerance |f|. With 0 only rounding stalls it.
  double value_tolerance = 0;
  Index max_iterations = 10'000;
  /// The most calls of the objective; by default there is no limit.
  std::optional<Index> max_evaluations;
  /// Called after each iteration; false stops the minimisation.
  std::function<bool(const MinimizeProgress&)> on_iteration;
};

}  // namespace gridkeel::solvers

namespace gridkeel::detail {
template <class T>
solvers::MinimizeReport run_lbfgs(const Device& device, const Objective<T>& objective, Span<T> x,
                                  const solvers::Bounds<T>& bounds, const solvers::LbfgsOptions& options);
}

namespace gridkeel::solvers {

/// L-BFGS, with a line search for the strong Wolfe conditions.
template <class Vector>
MinimizeReport lbfgs(const Device& device, const Objective<ElementOf<Vector>>& objective, Vector&& x,
                     const LbfgsOptions& options = {}) {
  return detail::run_lbfgs<ElementOf<Vector>>(device, objective, x, {}, options);
}

/// L-BFGS-B (Byrd, Lu, Nocedal and Zhu 1995). A start outside the box is moved onto it, and the objective is
/// never called outside. With the default bounds it is lbfgs().
template <class Vector>
MinimizeReport lbfgs_b(const Device& device, const Objective<ElementOf<Vector>>& objective, Vector&& x,
                       const Bounds<ElementOf<Vector>>& bounds, const LbfgsOptions& options = {}) {
  return detail::run_lbfgs<ElementOf<Vector>>(device, objective, x, bounds, options);
}

}  // namespace gridkeel::solvers

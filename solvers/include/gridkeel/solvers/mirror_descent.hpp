#pragma once

// Mirror descent on a Buffer or Span of float or double. It starts from x, waits for the result, and leaves
// the last accepted point in x, also when the objective or the callback throws.

#include <functional>
#include <optional>

#include "gridkeel/core/objective.hpp"
#include "gridkeel/solvers/bounds.hpp"
#include "gridkeel/solvers/minimize_report.hpp"

namespace gridkeel::solvers {

struct MirrorDescentOptions {
  /// A fixed step length t, taken whether or not f falls. By default each step is found by backtracking.
  std::optional<double> step;
  /// Converged once MinimizeReport::gradient_norm is at most this. By default 1e-6 in double and 1e-3 in
  /// float.
  std::optional<double> gradient_tolerance;
  /// Stalled once an iteration changes f by less than value_tolerance |f|. With 0 only rounding stalls it.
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
struct MirrorDescent {
  static solvers::MinimizeReport euclidean(const Device& device, const Objective<T>& objective, Span<T> x,
                                           const solvers::Bounds<T>& bounds,
                                           const solvers::MirrorDescentOptions& options);
  static solvers::MinimizeReport entropic(const Device& device, const Objective<T>& objective, Span<T> x,
                                          const solvers::MirrorDescentOptions& options);
};
}  // namespace gridkeel::detail

namespace gridkeel::solvers {

/// x <- the point of the box nearest to x - t g. The objective is never called outside the box.
template <class Vector>
MinimizeReport euclidean_mirror_descent(const Device& device, const Objective<ElementOf<Vector>>& objective,
                                        Vector&& x, const Bounds<ElementOf<Vector>>& bounds = {},
                                        const MirrorDescentOptions& options = {}) {
  return detail::MirrorDescent<ElementOf<Vector>>::euclidean(device, objective, x, bounds, options);
}

/// x <- x exp(-t g), scaled to sum to 1: a minimum over the simplex. The start must be positive, and is
/// scaled likewise. The report's gradient_norm is x.g - min g, which for a convex f bounds the distance of f
/// from its minimum.
template <class Vector>
MinimizeReport entropic_mirror_descent(const Device& device, const Objective<ElementOf<Vector>>& objective,
                                       Vector&& x, const MirrorDescentOptions& options = {}) {
  return detail::MirrorDescent<ElementOf<Vector>>::entropic(device, objective, x, options);
}

}  // namespace gridkeel::solvers

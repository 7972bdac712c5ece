#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>

#include "gridkeel/core/objective.hpp"
#include "gridkeel/solvers/bounds.hpp"

namespace gridkeel::solvers {

struct GradientCheckOptions {
  /// The largest error that passes, above 0. By default 1e-5 in double and 1e-2 in float.
  std::optional<double> tolerance;
  /// The variables are split into this many groups, and each group is probed along one random direction.
  int groups = 32;
  std::uint64_t seed = 0;
};

struct [[nodiscard]] GradientCheck {
  bool passed = false;
  /// The largest relative difference between the gradient's slope and f's, beyond what the finite difference
  /// itself is unsure of. NaN if f or the gradient is not finite.
  double error = 0;
  /// After a failure: a variable to blame, its entry in the gradient, and its finite difference.
  std::optional<Index> variable;
  double analytic = 0;
  double numeric = 0;
  /// Calls of the objective.
  Index evaluations = 0;
};

std::ostream& operator<<(std::ostream& stream, const GradientCheck& check);

}  // namespace gridkeel::solvers

namespace gridkeel::detail {
template <class T>
solvers::GradientCheck run_gradient_check(const Device& device, const Objective<T>& objective,
                                          Span<const T> x, const solvers::Bounds<T>& bounds,
                                          const solvers::GradientCheckOptions& options);
}

namespace gridkeel::solvers {

/// Compares every entry of the gradient at x, a Buffer or Span of float or double, with finite differences
/// of f, in a few hundred evaluations at any size. An x outside the box is checked at the nearest point
/// inside, and the objective is never called outside.
template <class Vector>
GradientCheck check_gradient(const Device& device, const Objective<ElementOf<Vector>>& objective,
                             const Vector& x, const Bounds<ElementOf<Vector>>& bounds = {},
                             const GradientCheckOptions& options = {}) {
  return detail::run_gradient_check<ElementOf<Vector>>(device, objective, x, bounds, options);
}

}  // namespace gridkeel::solvers

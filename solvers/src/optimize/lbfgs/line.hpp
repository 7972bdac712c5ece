#pragma once

// The kernels of a line search.

#include "optimize/box.hpp"

namespace gridkeel::solvers {

/// What a trial point's gradient says, with d the direction and y the change in the gradient.
struct TrialSums {
  double origin_slope = 0;  ///< g.d at the start of the line
  double slope = 0;         ///< g.d at the trial
  double curvature = 0;     ///< y.d
  double change = 0;        ///< y.y
  double gradient_norm = 0;
};

/// The line from x along `direction`, and the arrays of a trial on it.
template <class T>
struct Line {
  Box<T> box;
  Span<const T> x, gradient, direction;
  Span<T> trial_x, trial_gradient, change;

  /// trial_x = x + step direction. A variable that reaches a bound lands on it exactly.
  void move(const Device& device, double step) const;
  /// Writes change = trial_gradient - gradient.
  TrialSums measure(Totals& totals) const;
};

/// The step at which a variable that moves by `move` for each unit reaches a bound.
template <class T>
GK_HD double step_to_bound(const Box<T>& box, Index i, T x, T move) {
  return move == 0 ? infinity : static_cast<double>(box.ahead(i, move) - x) / move;
}

}  // namespace gridkeel::solvers

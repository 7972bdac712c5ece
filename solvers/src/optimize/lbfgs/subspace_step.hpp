#pragma once

#include "optimize/lbfgs/path.hpp"

namespace gridkeel::solvers {

struct StepSums {
  double slope = 0;
  /// The longest multiple of the direction that stays in the box.
  double max_step = infinity;
  /// How much of the way from the Cauchy point to the subspace's minimum lies in the box.
  double feasible_share = 1;
};

/// Goes to the Cauchy point at `time`, then `share` of the way on to x + free_move in the free variables, and
/// projects that onto the box. Writes the move from x into `direction`.
template <class T>
StepSums subspace_step(Totals& totals, const Path<T>& path, double time, Span<const T> free_move,
                       double share, Span<T> direction);

}  // namespace gridkeel::solvers

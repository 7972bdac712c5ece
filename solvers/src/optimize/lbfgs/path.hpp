#pragma once

#include "optimize/box.hpp"

namespace gridkeel::solvers {

/// The projected path of steepest descent, P(x - t g). Each variable moves until its breakpoint, the time at
/// which it meets a bound.
template <class T>
struct Path {
  Box<T> box;
  Span<const T> x, g;
  Span<T> breakpoints;

  /// From x to the bound where the variable stops.
  GK_HD T whole_move(Index i) const { return g[i] == 0 ? T(0) : box.ahead(i, -g[i]) - x[i]; }

  GK_HD T find_breakpoint(Index i) const {
    if (g[i] != 0) return std::fabs(whole_move(i) / g[i]);
    return x[i] == box.lower(i) || x[i] == box.upper(i) ? T(0) : T(infinity);
  }

  GK_HD bool moves_after(Index i, double time) const { return breakpoints[i] > time; }
  GK_HD double direction(Index i, double time) const {
    const double downhill = -g[i];
    return moves_after(i, time) ? downhill : 0;
  }
};

}  // namespace gridkeel::solvers

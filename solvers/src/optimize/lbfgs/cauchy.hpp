#pragma once

// The generalised Cauchy point: the first local minimum of the model along the projected path.

#include <vector>

#include "optimize/lbfgs/history.hpp"
#include "optimize/lbfgs/path.hpp"
#include "optimize/lbfgs/selection.hpp"

namespace gridkeel::solvers {

/// The path just after some time, with d its direction then.
struct PathSums {
  double speed_squared = 0;  ///< d.d
  double next_breakpoint = infinity;
};

/// What fixes the model along one straight piece of the path. With z the move of the variables that have
/// stopped:
struct Piece {
  double time = 0;
  double speed_squared = 0;     ///< d.d
  std::vector<double> moving;   ///< V'd
  std::vector<double> stopped;  ///< V'z
};

/// B = theta I - V N V'.
struct Hessian {
  double theta;
  /// N, on the host.
  std::vector<double> middle;

  /// The time of the model's minimum on the line that carries a piece.
  double best_time(const Piece& piece) const;
};

struct WalkEnd {
  /// Whether `piece.time` is the Cauchy point's. If not, the piece's sums must be taken afresh.
  bool found;
  Piece piece;
};

template <class T>
class CauchySearch {
 public:
  CauchySearch(Totals& totals, Selection& selection, Index variables, int most_columns);

  /// Writes the breakpoints, and measures the path at time 0.
  PathSums start(const Path<T>& path);
  PathSums measure(const Path<T>& path, double time);

  /// Follows the path from the end of `first` until at most `horizon`, past one breakpoint or more. `columns`
  /// is V, on the device, and `work` has a place for each variable.
  WalkEnd walk(const Path<T>& path, Span<const T* const> columns, const Hessian& hessian, const Piece& first,
               double horizon, Span<T> work);

 private:
  Span<const std::uint32_t> sorted_breakpoints(const Path<T>& path, double after, double until, Span<T> work);

  Totals& totals_;
  Selection& selection_;
  Index most_chunks_;
  Buffer<double> states_, spare_states_, one_state_, middle_;
};

}  // namespace gridkeel::solvers

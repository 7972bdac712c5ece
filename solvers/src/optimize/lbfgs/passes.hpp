#pragma once

#include <span>
#include <vector>

#include "optimize/lbfgs/history.hpp"
#include "optimize/lbfgs/path.hpp"
#include "optimize/lbfgs/tile.hpp"

namespace gridkeel::solvers {

/// scale start + the sum of weights[j] columns[j].
template <class T>
struct Combination {
  double scale;
  const T* start;
  Columns<T> columns;
  std::vector<double> weights;
};

/// Every pass over the history. One that returns products waits for them; they are column by column, with the
/// probes of each together.
template <class T>
class Passes {
 public:
  Passes(const Device& device, Index rows, int most_columns);

  /// The probes are a and b.
  std::vector<double> multiply(const Columns<T>& columns, const T* a, const T* b);
  /// The probes are the path's direction after `time`, and its move up to then of the variables that have
  /// stopped.
  std::vector<double> multiply_path(const Columns<T>& columns, const Path<T>& path, double time);
  /// The probes are the path's first direction, y where free, s where free, and s where not.
  std::vector<double> multiply_path_and_pair(const Columns<T>& columns, const Path<T>& path, const T* s,
                                             const T* y, const bool* is_free);

  /// `result` may be the start.
  void combine(const Combination<T>& sum, T* result);
  /// The same, and the result is the probe. A history of one tile is read once for both.
  std::vector<double> combine_and_multiply(const Combination<T>& sum, T* result);
  /// direction = the sum, and trial = x + direction. `direction` may be a column, and `work` the start.
  void combine_and_step(const Combination<T>& sum, T* work, const T* x, T* direction, T* trial);

 private:
  struct LastTile;
  LastTile combine_all_but_last_tile(const Combination<T>& sum, T* work);
  template <int Count, class Probe>
  void enqueue_tile(const Tile<T>& tile, Index first_column, const Probe& probe);
  template <int Count, class Probe>
  void enqueue_columns(std::span<const T* const> columns, const Probe& probe);
  std::vector<double> totals(std::size_t count);

  Device device_;
  Index rows_, most_blocks_;
  Buffer<double> partials_, totals_;
};

}  // namespace gridkeel::solvers

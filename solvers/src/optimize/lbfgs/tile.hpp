#pragma once

#include "gridkeel/core/types.hpp"

namespace gridkeel::solvers {

/// How many columns one kernel takes. A thread has a load in flight for each, and their sums in registers.
constexpr int tile_width = 12;
/// The most vectors that a tile is multiplied with in one pass.
constexpr int max_probes = 4;
/// The most blocks, or ranges on the CPU, that leave partial sums.
constexpr Index max_partials = 2048;

/// One entry of each column of a tile; zero past the last.
template <class T>
struct TileRow {
  T entry[tile_width];
};

/// Some columns of the history, and a weight for each.
template <class T>
struct Tile {
  int count = 0;
  const T* column[tile_width] = {};
  double weight[tile_width] = {};

  GK_HD TileRow<T> row(Index i) const {
    TileRow<T> result;
    GK_UNROLL
    for (int j = 0; j < tile_width; ++j) result.entry[j] = j < count ? column[j][i] : T(0);
    return result;
  }

  GK_HD double weighted_sum(const TileRow<T>& entries) const {
    double sum = 0;
    GK_UNROLL
    for (int j = 0; j < tile_width; ++j) sum += weight[j] * entries.entry[j];
    return sum;
  }
};

/// One entry of each vector that the columns are multiplied with.
template <int Count>
struct Probes {
  static constexpr int count = Count;
  double entry[Count];
};

/// sum[j * Count + p] is the product of column j and probe p.
template <int Count>
struct TileSums {
  static constexpr int size = tile_width * Count;
  double sum[size] = {};

  template <class T>
  GK_HD void add(const TileRow<T>& row, const Probes<Count>& probes) {
    GK_UNROLL
    for (int j = 0; j < tile_width; ++j) {
      GK_UNROLL
      for (int p = 0; p < Count; ++p) sum[j * Count + p] += row.entry[j] * probes.entry[p];
    }
  }
};

}  // namespace gridkeel::solvers

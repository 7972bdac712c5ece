#include <algorithm>

#include "gridkeel/core/launch.cuh"
#include "optimize/lbfgs/passes.hpp"

#if GRIDKEEL_HAS_CUDA
#include "cuda/tile_products.cuh"
#endif

namespace gridkeel::solvers {
namespace {

/// Rows for each partial sum at least, which keeps those sums a small part of a vector.
constexpr Index rows_per_block = 512;
constexpr Index rows_per_cpu_range = 4096;

template <class T>
struct TwoVectors {
  const T *a, *b;

  GK_HD Probes<2> operator()(Index i, const Tile<T>& /*tile*/, const TileRow<T>& /*row*/) const {
    return {{a[i], b[i]}};
  }
};

template <class T>
struct OneVector {
  const T* a;

  GK_HD Probes<1> operator()(Index i, const Tile<T>& /*tile*/, const TileRow<T>& /*row*/) const {
    return {{a[i]}};
  }
};

template <class T>
struct PathAfter {
  Path<T> path;
  double time;

  GK_HD Probes<2> operator()(Index i, const Tile<T>& /*tile*/, const TileRow<T>& /*row*/) const {
    return {{path.direction(i, time), path.moves_after(i, time) ? T(0) : path.whole_move(i)}};
  }
};

template <class T>
struct PathAndPair {
  Path<T> path;
  const T *s, *y;
  const bool* is_free;

  GK_HD Probes<4> operator()(Index i, const Tile<T>& /*tile*/, const TileRow<T>& /*row*/) const {
    const double step = s[i];
    const double share = is_free[i] ? 1 : 0;
    return {{path.direction(i, 0), share * y[i], share * step, (1 - share) * step}};
  }
};

/// Writes the combination, and offers it as the probe.
template <class T>
struct Combined {
  double scale;
  const T* start;
  T* result;

  GK_HD Probes<1> operator()(Index i, const Tile<T>& tile, const TileRow<T>& row) const {
    const auto value = static_cast<T>(scale * start[i] + tile.weighted_sum(row));
    result[i] = value;
    return {{value}};
  }
};

template <class T>
struct Combine {
  Tile<T> tile;
  Combined<T> combined;

  GK_HD void operator()(Index i) const { combined(i, tile, tile.row(i)); }
};

template <class T>
struct CombineAndStep {
  Tile<T> tile;
  double scale;
  const T *start, *x;
  T *direction, *trial;

  GK_HD void operator()(Index i) const {
    const T from = x[i];
    const auto move = static_cast<T>(scale * start[i] + tile.weighted_sum(tile.row(i)));
    direction[i] = move;
    trial[i] = from + move;
  }
};

/// The tile that starts at column `first`. Without weights they are zero.
template <class T>
Tile<T> tile_at(Index first, std::span<const T* const> columns, std::span<const double> weights = {}) {
  Tile<T> tile;
  tile.count = static_cast<int>(std::min<Index>(tile_width, std::ssize(columns) - first));
  std::copy_n(columns.begin() + first, tile.count, tile.column);
  if (!weights.empty()) std::copy_n(weights.begin() + first, tile.count, tile.weight);
  return tile;
}

template <int Count, class T, class Probe>
void tile_products_on_cpu(const Device& device, Index rows, const Tile<T>& tile, const Probe& probe,
                          Index most_ranges, double* partials, double* totals) {
  constexpr int size = TileSums<Count>::size;
  const Index grain = std::max(rows_per_cpu_range, detail::ceil_div(rows, most_ranges));
  const bool reverse = detail::runs_in_reverse(device);
  const detail::DeviceScope scope(device);
  detail::for_each_range(device, rows, grain, [&](Index begin, Index end) {
    const Tile<T> local = tile;
    TileSums<Count> sums;
    detail::visit_range(begin, end, reverse, [&](Index i) {
      const TileRow<T> row = local.row(i);
      sums.add(row, probe(i, local, row));
    });
    std::copy_n(sums.sum, size, partials + begin / grain * size);
  });
  for (int k = 0; k < tile.count * Count; ++k) {
    totals[k] = 0;
    for (Index range = 0; range * grain < rows; ++range) totals[k] += partials[range * size + k];
  }
}

}  // namespace

/// What is left of a combination: scale start + the tile's weighted columns.
template <class T>
struct Passes<T>::LastTile {
  Tile<T> tile;
  Index first_column;
  double scale;
  const T* start;
};

template <class T>
Passes<T>::Passes(const Device& device, Index rows, int most_columns)
    : device_(device),
      rows_(rows),
      most_blocks_(std::clamp<Index>(detail::ceil_div(rows, rows_per_block), 1, max_partials)),
      partials_(device, most_blocks_ * TileSums<max_probes>::size),
      totals_(device, Index{most_columns} * max_probes) {}

template <class T>
template <int Count, class Probe>
void Passes<T>::enqueue_tile(const Tile<T>& tile, Index first_column, const Probe& probe) {
  auto* products = tile_products_on_cpu<Count, T, Probe>;
#if GRIDKEEL_HAS_CUDA
  if (device_.backend() == Backend::cuda) products = gpu::tile_products<Count, T, Probe>;
#endif
  products(device_, rows_, tile, probe, most_blocks_, partials_.data(),
           totals_.data() + first_column * Count);
}

template <class T>
template <int Count, class Probe>
void Passes<T>::enqueue_columns(std::span<const T* const> columns, const Probe& probe) {
  for (Index first = 0; first < std::ssize(columns); first += tile_width) {
    enqueue_tile<Count>(tile_at<T>(first, columns), first, probe);
  }
}

template <class T>
std::vector<double> Passes<T>::totals(std::size_t count) {
  return download(device_, totals_.span().first(static_cast<Index>(count)));
}

template <class T>
std::vector<double> Passes<T>::multiply(const Columns<T>& columns, const T* a, const T* b) {
  enqueue_columns<2>(columns, TwoVectors<T>{a, b});
  return totals(2 * columns.size());
}

template <class T>
std::vector<double> Passes<T>::multiply_path(const Columns<T>& columns, const Path<T>& path, double time) {
  enqueue_columns<2>(columns, PathAfter<T>{path, time});
  return totals(2 * columns.size());
}

template <class T>
std::vector<double> Passes<T>::multiply_path_and_pair(const Columns<T>& columns, const Path<T>& path,
                                                      const T* s, const T* y, const bool* is_free) {
  enqueue_columns<4>(columns, PathAndPair<T>{path, s, y, is_free});
  return totals(4 * columns.size());
}

template <class T>
typename Passes<T>::LastTile Passes<T>::combine_all_but_last_tile(const Combination<T>& sum, T* work) {
  LastTile rest{tile_at<T>(0, sum.columns, sum.weights), 0, sum.scale, sum.start};
  for (Index next = tile_width; next < std::ssize(sum.columns); next += tile_width) {
    for_each(device_, rows_, Combine<T>{rest.tile, {rest.scale, rest.start, work}});
    rest = {tile_at<T>(next, sum.columns, sum.weights), next, 1, work};
  }
  return rest;
}

template <class T>
void Passes<T>::combine(const Combination<T>& sum, T* result) {
  const LastTile rest = combine_all_but_last_tile(sum, result);
  for_each(device_, rows_, Combine<T>{rest.tile, {rest.scale, rest.start, result}});
}

template <class T>
std::vector<double> Passes<T>::combine_and_multiply(const Combination<T>& sum, T* result) {
  const LastTile rest = combine_all_but_last_tile(sum, result);
  enqueue_tile<1>(rest.tile, rest.first_column, Combined<T>{rest.scale, rest.start, result});
  enqueue_columns<1>(std::span(sum.columns).first(rest.first_column), OneVector<T>{result});
  return totals(sum.columns.size());
}

template <class T>
void Passes<T>::combine_and_step(const Combination<T>& sum, T* work, const T* x, T* direction, T* trial) {
  const LastTile rest = combine_all_but_last_tile(sum, work);
  for_each(device_, rows_, CombineAndStep<T>{rest.tile, rest.scale, rest.start, x, direction, trial});
}

template class Passes<float>;
template class Passes<double>;

}  // namespace gridkeel::solvers

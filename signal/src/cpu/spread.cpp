// Spreading on the CPU. A thread sums a chunk into a tile of its own, with the arrays as the fastest index,
// so that one weight serves a vector of them.

#include <algorithm>
#include <vector>

#include "gridkeel/core/detail/execution.hpp"
#include "nufft/gridder.hpp"

namespace gridkeel::signal {
namespace {

/// The cells of a tile that a point covers along one axis.
template <class T>
struct Covered {
  int count = 0;
  int cell[WindowPolynomials<T>::max_width];
  T weight[WindowPolynomials<T>::max_width];

  Covered(const SpreadTask<T>& task, const Chunk& chunk, Index point, int axis) {
    const auto add = [this](int at, T value) {
      cell[count] = at;
      weight[count++] = value;
    };
    if (axis < task.grid.rank()) {
      task.visit_weights(chunk, point, axis, add);
    } else {
      add(0, 1);
    }
  }
};

/// The arrays are padded to whole groups of `Group`.
template <class T, int Group>
class TileSums {
 public:
  explicit TileSums(const SpreadTask<T>& task)
      : task_(task),
        width_(tile_length(task.grid.rank(), 0)),
        height_(tile_length(task.grid.rank(), 1)),
        groups_(detail::ceil_div(task.count, Group)),
        values_(groups_),
        sums_(groups_ * tile_cells(task.grid.rank())) {}

  void sum(const Chunk& chunk) {
    std::fill(sums_.begin(), sums_.end(), Values{});
    for (Index entry = chunk.begin; entry < chunk.end; ++entry) add(chunk, task_.tile_points[entry]);
    for (int cell = 0; cell < tile_cells(task_.grid.rank()); ++cell) {
      const auto target =
          task_.target(chunk, cell % width_, cell / width_ % height_, cell / width_ / height_);
      if (target.first == nullptr) continue;
      for (Index array = 0; array < task_.count; ++array) {
        target.first[array * target.stride] = sums_[cell * groups_ + array / Group].of[array % Group];
      }
    }
  }

 private:
  struct Values {
    Complex<T> of[Group];
  };

  void add(const Chunk& chunk, Index point) {
    for (Index array = 0; array < task_.count; ++array) {
      values_[array / Group].of[array % Group] = task_.samples[array * task_.points + point];
    }
    const Covered<T> xs(task_, chunk, point, 0);
    const Covered<T> ys(task_, chunk, point, 1);
    const Covered<T> zs(task_, chunk, point, 2);
    for (Index group = 0; group < groups_; ++group) {
      const Values values = values_[group];
      for (int k = 0; k < zs.count; ++k) {
        for (int j = 0; j < ys.count; ++j) {
          const T row_weight = zs.weight[k] * ys.weight[j];
          const Index row = Index{zs.cell[k] * height_ + ys.cell[j]} * width_;
          for (int i = 0; i < xs.count; ++i) {
            const T weight = row_weight * xs.weight[i];
            Values& sums = sums_[(row + xs.cell[i]) * groups_ + group];
            for (int a = 0; a < Group; ++a) sums.of[a] += weight * values.of[a];
          }
        }
      }
    }
  }

  const SpreadTask<T>& task_;
  int width_, height_;
  Index groups_;
  std::vector<Values> values_, sums_;
};

template <class T, int Group>
void spread_in_groups(const Device& device, const SpreadTask<T>& task) {
  constexpr Index chunks_per_task = 8;
  detail::for_each_range(device, task.chunks.size(), chunks_per_task, [&](Index begin, Index end) {
    TileSums<T, Group> tile(task);
    for (Index chunk = begin; chunk < end; ++chunk) tile.sum(task.chunks[chunk]);
  });
}

}  // namespace

template <class T>
void spread_chunks_on_cpu(const Device& device, const SpreadTask<T>& task) {
  if (task.count == 1) return spread_in_groups<T, 1>(device, task);
  spread_in_groups<T, 4>(device, task);
}

template void spread_chunks_on_cpu(const Device&, const SpreadTask<float>&);
template void spread_chunks_on_cpu(const Device&, const SpreadTask<double>&);

}  // namespace gridkeel::signal

// Spreading on the GPU, driven by the output: a block owns a tile, a warp a box of it, and a thread a short
// column of cells, whose sums for all arrays stay in its registers. So there are no atomics, each cell of the
// grid is written once, and every run adds in the same order.
//
// The block stages a batch of its points in shared memory: their values, and their weights as dense rows over
// the tile, zero where they do not reach. Each warp then walks the points that touch its box. A point costs a
// warp 2 * depth * arrays multiply-adds, against shared-memory reads that are all broadcasts.

#include "gridkeel/core/detail/execution.hpp"
#include "nufft/gridder.hpp"

namespace gridkeel::signal {
namespace {

constexpr int warp_threads = 32;

/// A warp's box along an axis. Its lanes lie over x and y, and each holds the whole depth in z.
GK_HD constexpr int box_length(int rank, int axis) {
  if (axis >= rank) return 1;
  if (rank == 1) return warp_threads;
  return axis == 0 ? 8 : 4;
}
GK_HD constexpr int boxes_along(int rank, int axis) {
  return tile_length(rank, axis) / box_length(rank, axis);
}
GK_HD constexpr int threads_per_tile(int rank) {
  return warp_threads * boxes_along(rank, 0) * boxes_along(rank, 1) * boxes_along(rank, 2);
}
/// Where an axis starts in a point's row of weights.
GK_HD constexpr int row_start(int rank, int axis) {
  return (axis > 0 ? tile_length(rank, 0) : 0) + (axis > 1 ? tile_length(rank, 1) : 0);
}

template <class T, int Rank, int Arrays>
struct alignas(16) StagedPoint {
  T weight[row_start(Rank, Rank - 1) + tile_length(Rank, Rank - 1)];
  Complex<T> value[Arrays];
  std::uint8_t touched_boxes[Rank];  ///< A bit for each box along each axis.
};

template <class T, int Rank, int Arrays>
class TileSpreader {
 public:
  using Staged = StagedPoint<T, Rank, Arrays>;
  static constexpr int threads = threads_per_tile(Rank);
  static constexpr int batch = Rank == 1 ? warp_threads : (sizeof(Staged) <= 320 ? 128 : 64);

  __device__ TileSpreader(const SpreadTask<T>& task, Index first_array, Staged* staged)
      : task_(task),
        chunk_(task.chunks[blockIdx.x]),
        first_array_(first_array),
        arrays_(static_cast<int>(detail::smaller<Index>(task.count - first_array, Arrays))),
        staged_(staged) {
    const int warp = static_cast<int>(threadIdx.x) / warp_threads;
    const int lane = static_cast<int>(threadIdx.x) % warp_threads;
    box_[0] = warp % boxes_along(Rank, 0);
    box_[1] = warp / boxes_along(Rank, 0) % boxes_along(Rank, 1);
    box_[2] = warp / boxes_along(Rank, 0) / boxes_along(Rank, 1);
    x_ = box_[0] * box_length(Rank, 0) + lane % box_length(Rank, 0);
    y_ = box_[1] * box_length(Rank, 1) + lane / box_length(Rank, 0);
  }

  __device__ void run() {
    for (Index begin = chunk_.begin; begin < chunk_.end; begin += batch) {
      const auto size = static_cast<int>(detail::smaller<Index>(chunk_.end - begin, batch));
      stage(begin, size);
      __syncthreads();
      accumulate(size);
      __syncthreads();
    }
    store();
  }

 private:
  static constexpr int depth = box_length(Rank, 2);
  static constexpr int threads_per_point = threads / batch;

  /// The threads of one point share out its arrays and its axes.
  __device__ void stage(Index begin, int size) {
    const int slot = static_cast<int>(threadIdx.x) % batch;
    const int part = static_cast<int>(threadIdx.x) / batch;
    if (slot >= size) return;
    const Index point = task_.tile_points[begin + slot];
    Staged& staged = staged_[slot];
#pragma unroll
    for (int turn = 0; turn * threads_per_point < Arrays; ++turn) {
      const int array = turn * threads_per_point + part;
      if (array >= Arrays) break;
      staged.value[array] =
          array < arrays_ ? task_.samples[(first_array_ + array) * task_.points + point] : 0;
    }
#pragma unroll
    for (int axis = 0; axis < Rank; ++axis) {
      if (axis % threads_per_point == part) stage_weights(point, axis, staged);
    }
  }

  __device__ void stage_weights(Index point, int axis, Staged& staged) const {
    T* const row = staged.weight + row_start(Rank, axis);
#pragma unroll
    for (int cell = 0; cell < tile_length(Rank, axis); ++cell) row[cell] = 0;
    unsigned touched = 0;
    task_.visit_weights(chunk_, point, axis, [&](int cell, T weight) {
      row[cell] = weight;
      touched |= 1U << (cell / box_length(Rank, axis));
    });
    staged.touched_boxes[axis] = static_cast<std::uint8_t>(touched);
  }

  __device__ void accumulate(int size) {
    for (int first = 0; first < size; first += warp_threads) {
      const int slot = first + static_cast<int>(threadIdx.x) % warp_threads;
      bool touches = slot < size;
#pragma unroll
      for (int axis = 0; axis < Rank; ++axis) {
        touches = touches && (staged_[slot].touched_boxes[axis] >> box_[axis] & 1) != 0;
      }
      for (unsigned left = __ballot_sync(~0U, touches); left != 0; left &= left - 1) {
        add(staged_[first + __ffs(static_cast<int>(left)) - 1]);
      }
    }
  }

  __device__ void add(const Staged& point) {
    T column_weight = point.weight[x_];
    if constexpr (Rank > 1) column_weight *= point.weight[row_start(Rank, 1) + y_];
#pragma unroll
    for (int z = 0; z < depth; ++z) {
      T weight = column_weight;
      if constexpr (Rank > 2) weight *= point.weight[row_start(Rank, 2) + box_[2] * depth + z];
#pragma unroll
      for (int array = 0; array < Arrays; ++array) sums_[z][array] += weight * point.value[array];
    }
  }

  __device__ void store() const {
#pragma unroll
    for (int z = 0; z < depth; ++z) {
      const auto target = task_.target(chunk_, x_, y_, box_[2] * depth + z);
      if (target.first == nullptr) continue;
#pragma unroll
      for (int array = 0; array < Arrays; ++array) {
        if (array < arrays_) target.first[(first_array_ + array) * target.stride] = sums_[z][array];
      }
    }
  }

  const SpreadTask<T>& task_;
  const Chunk& chunk_;
  Index first_array_;
  int arrays_;
  Staged* staged_;
  int box_[3] = {};
  int x_ = 0, y_ = 0;
  Complex<T> sums_[depth][Arrays] = {};
};

template <class T, int Rank, int Arrays>
__global__ void __launch_bounds__(threads_per_tile(Rank), 2)
    spread_tiles(const __grid_constant__ SpreadTask<T> task, Index first_array) {
  using Spreader = TileSpreader<T, Rank, Arrays>;
  __shared__ typename Spreader::Staged staged[Spreader::batch];
  Spreader(task, first_array, staged).run();
}

/// Spreads the next arrays with the narrowest kernel that takes all that are left, else with the widest.
/// Returns how many it took.
template <class T, int Rank, int Arrays, int... Wider>
int spread_next(const Device& device, const SpreadTask<T>& task, Index first_array) {
  if constexpr (sizeof...(Wider) > 0) {
    if (task.count - first_array > Arrays) return spread_next<T, Rank, Wider...>(device, task, first_array);
  }
  const auto blocks = static_cast<unsigned>(task.chunks.size());
  spread_tiles<T, Rank, Arrays><<<blocks, threads_per_tile(Rank), 0, device.stream()>>>(task, first_array);
  detail::check_launch();
  return Arrays;
}

/// The widest kernels are bounded by 128 registers a thread.
template <class T>
int spread_next(const Device& device, const SpreadTask<T>& task, Index first_array) {
  const int rank = task.grid.rank();
  if (rank == 1) return spread_next<T, 1, 1, 8>(device, task, first_array);
  if constexpr (std::is_same_v<T, float>) {
    if (rank == 2) return spread_next<T, 2, 1, 4, 8, 16, 32>(device, task, first_array);
    return spread_next<T, 3, 1, 4, 8, 12>(device, task, first_array);
  } else {
    if (rank == 2) return spread_next<T, 2, 1, 8>(device, task, first_array);
    return spread_next<T, 3, 1, 4>(device, task, first_array);
  }
}

}  // namespace

template <class T>
void spread_chunks_on_gpu(const Device& device, const SpreadTask<T>& task) {
  const detail::DeviceScope scope(device);
  for (Index done = 0; done < task.count;) done += spread_next(device, task, done);
}

template void spread_chunks_on_gpu(const Device&, const SpreadTask<float>&);
template void spread_chunks_on_gpu(const Device&, const SpreadTask<double>&);

}  // namespace gridkeel::signal

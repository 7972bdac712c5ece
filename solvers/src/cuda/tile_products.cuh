#pragma once

// The products of a tile's columns with up to four probes, in one pass over all of them.
//
// A thread takes whole rows. It issues the loads of every column before it uses one, so each thread has about
// 100 bytes in flight, and it keeps every sum in a register. The grid is as large as the GPU holds at once,
// so there is no thin last wave. Blocks leave partial sums, which a second kernel adds in a fixed order.

#include "gridkeel/core/detail/cuda.cuh"
#include "gridkeel/core/launch.cuh"
#include "optimize/lbfgs/tile.hpp"

namespace gridkeel::solvers::gpu {

constexpr int warp_size = 32;
constexpr int product_threads = 128;
/// What a thread asks of each column at a time: one double or two floats.
constexpr int bytes_in_flight = 8;

__device__ inline double warp_sum(double value) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

/// Writes the block's total of sum k to partials[k * gridDim.x + blockIdx.x].
template <int Count>
__device__ void store_block_sums(const TileSums<Count>& sums, double* partials) {
  constexpr int size = TileSums<Count>::size;
  static_assert(size <= product_threads);
  __shared__ double warp_sums[product_threads / warp_size][size];
  GK_UNROLL
  for (int k = 0; k < size; ++k) {
    const double total = warp_sum(sums.sum[k]);
    if (threadIdx.x % warp_size == 0) warp_sums[threadIdx.x / warp_size][k] = total;
  }
  __syncthreads();
  if (threadIdx.x >= size) return;
  double total = 0;
  for (const auto& of_warp : warp_sums) total += of_warp[threadIdx.x];
  partials[threadIdx.x * gridDim.x + blockIdx.x] = total;
}

template <int Count, class T, class Probe>
__global__ void __launch_bounds__(product_threads)
    multiply_tile(Index rows, const GK_GRID_CONSTANT Tile<T> tile, const GK_GRID_CONSTANT Probe probe,
                  double* partials) {
  constexpr int depth = bytes_in_flight / sizeof(T);
  const Index stride = Index{gridDim.x} * product_threads;
  TileSums<Count> sums;
  Index i = Index{blockIdx.x} * product_threads + threadIdx.x;
  for (; i + (depth - 1) * stride < rows; i += depth * stride) {
    TileRow<T> loaded[depth];
    GK_UNROLL
    for (int k = 0; k < depth; ++k) loaded[k] = tile.row(i + k * stride);
    GK_UNROLL
    for (int k = 0; k < depth; ++k) sums.add(loaded[k], probe(i + k * stride, tile, loaded[k]));
  }
  if constexpr (depth > 1) {
    for (; i < rows; i += stride) {
      const TileRow<T> row = tile.row(i);
      sums.add(row, probe(i, tile, row));
    }
  }
  store_block_sums(sums, partials);
}

/// A warp for each sum.
template <class Real>
__global__ void __launch_bounds__(warp_size)
    add_partials(const Real* partials, unsigned count, Real* totals) {
  Real total = 0;
#pragma unroll 8
  for (unsigned k = threadIdx.x; k < count; k += warp_size) total += partials[blockIdx.x * count + k];
  total = warp_sum(total);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

/// `partials` holds TileSums<Count>::size numbers for each of `most_blocks`.
template <int Count, class T, class Probe>
void tile_products(const Device& device, Index rows, const Tile<T>& tile, const Probe& probe,
                   Index most_blocks, double* partials, double* totals) {
  const detail::DeviceScope scope(device);
  const auto kernel = multiply_tile<Count, T, Probe>;
  const Index resident =
      detail::resident_blocks(device, reinterpret_cast<const void*>(kernel), product_threads);
  const auto blocks = static_cast<unsigned>(detail::smaller(resident, most_blocks));
  kernel<<<blocks, product_threads, 0, device.stream()>>>(rows, tile, probe, partials);
  detail::check_launch();
  add_partials<double><<<tile.count * Count, warp_size, 0, device.stream()>>>(partials, blocks, totals);
  detail::check_launch();
}

}  // namespace gridkeel::solvers::gpu

// FactoredSum on the GPU, tiled as a matrix product is. A block takes 64 rows by 64 columns and walks the
// samples 16 at a time. It forms the left factor a while staging it in shared memory; a thread then does 64
// multiply-adds for every four 16-byte reads. The table is a few megabytes, so it stays in L2.

#include "exact/factored_sum.hpp"
#include "gridkeel/core/detail/execution.hpp"

namespace gridkeel::signal {
namespace {

using Value = Complex<float>;

constexpr int tile = 64;
constexpr int stage_samples = 16;
constexpr int threads_across = 16;
constexpr int threads = threads_across * threads_across;
constexpr int per_thread = tile / threads_across;

struct alignas(16) Stage {
  Value a[stage_samples][tile];
  Value e[stage_samples][tile];
};

/// A thread's i-th row or column. It holds two pairs, so that a warp's 16-byte reads are contiguous.
__device__ int owned(int thread, int i) { return i / 2 * (tile / 2) + 2 * thread + i % 2; }

class Stager {
 public:
  __device__ Stager(const FactoredSum& sum, Index first_row, Index first_column)
      : sum_(sum), place_(static_cast<int>(threadIdx.x) % tile) {
    // Rows and columns past the end repeat the last one, and are never stored.
    const Index row = detail::smaller(first_row + place_, sum.rows() - 1);
    y_entry_ = static_cast<int>(sum.y_entry(row));
    plane_entry_ = static_cast<int>(sum.plane_entry(row));
    column_ = static_cast<int>(detail::smaller(first_column + place_, sum.columns - 1));
  }

  __device__ void fill(Stage& stage, int first_sample) const {
#pragma unroll
    for (int turn = 0; turn < stage_samples * tile / threads; ++turn) {
      const int slot = turn * (threads / tile) + static_cast<int>(threadIdx.x) / tile;
      const bool exists = first_sample + slot < sum_.samples;
      const Value* factors = sum_.table.data() + (exists ? first_sample + slot : 0) * sum_.pitch();
      stage.a[slot][place_] = factors[plane_entry_] * factors[y_entry_];
      stage.e[slot][place_] = exists ? factors[column_] : 0;
    }
  }

 private:
  const FactoredSum& sum_;
  int place_;
  int y_entry_ = 0, plane_entry_ = 0, column_ = 0;
};

__global__ void __launch_bounds__(threads, 2)
    add_tiles(const __grid_constant__ FactoredSum sum, unsigned tiles_across) {
  __shared__ Stage stages[2];
  const Index first_row = Index{blockIdx.x / tiles_across} * tile;
  const Index first_column = Index{blockIdx.x % tiles_across} * tile;
  const int down = static_cast<int>(threadIdx.x) / threads_across;
  const int across = static_cast<int>(threadIdx.x) % threads_across;
  const Stager stager(sum, first_row, first_column);

  Value p[per_thread][per_thread] = {};
  Value r[per_thread][per_thread] = {};
  for (int first = 0; first < sum.samples; first += stage_samples) {
    // Two stages take turns, so one barrier a step is enough.
    Stage& stage = stages[first / stage_samples % 2];
    stager.fill(stage, first);
    __syncthreads();
#pragma unroll
    for (int slot = 0; slot < stage_samples; ++slot) {
#pragma unroll
      for (int i = 0; i < per_thread; ++i) {
        const Value a = stage.a[slot][owned(down, i)];
#pragma unroll
        for (int j = 0; j < per_thread; ++j) {
          const Value e = stage.e[slot][owned(across, j)];
          p[i][j] += a.re * e;
          r[i][j] += a.im * e;
        }
      }
    }
  }

#pragma unroll
  for (int i = 0; i < per_thread; ++i) {
    const Index row = first_row + owned(down, i);
    if (row >= sum.rows()) continue;
#pragma unroll
    for (int j = 0; j < per_thread; ++j)
      sum.add_to_image(row, first_column + owned(across, j), p[i][j], r[i][j]);
  }
}

}  // namespace

void add_factored_sum_on_gpu(const Device& device, const FactoredSum& sum) {
  const detail::DeviceScope scope(device);
  const Index across = detail::ceil_div(sum.columns, tile);
  const Index blocks = across * detail::ceil_div(sum.rows(), tile);
  detail::check_block_count(blocks, sum.shape);
  add_tiles<<<static_cast<unsigned>(blocks), threads, 0, device.stream()>>>(sum,
                                                                            static_cast<unsigned>(across));
  detail::check_launch();
}

}  // namespace gridkeel::signal

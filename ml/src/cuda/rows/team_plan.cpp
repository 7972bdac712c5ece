#include "cuda/rows/team_plan.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "cuda/hopper/support.hpp"
#include "gridkeel/core/detail/shared_memory.cuh"
#include "tensor/wide.hpp"

namespace gridkeel::ml {
namespace {

Index power_of_two_from(Index least) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

Index tune(const char* name, Index usual) {
  const char* v = std::getenv(name);
  return v ? std::atoi(v) : usual;
}  // TUNE

/// The runs, then two sets of the warps' totals.
std::size_t shared_bytes(const TeamPlan& plan, int inputs) {
  return std::size_t{wide_bytes} * plan.block_threads() * plan.held_runs * inputs +
         2 * sizeof(float) * plan.warp_totals();
}

}  // namespace

TeamPlan::TeamPlan(const Device& device, Index row_runs, int inputs) {
  // Four neighbours read two whole sectors. Blocks of 256 threads leave room for several on a multiprocessor,
  // so that some load while others store.
  const Index coalescing_threads = 4, thread_runs = tune("RUNS", 12), small_block = tune("BLOCK", 256);
  const Index members = power_of_two_from(
      std::max(detail::ceil_div(row_runs * inputs, thread_runs), std::min(row_runs, coalescing_threads)));
  if (members > small_block && hopper::is_usable(device))
    blocks = static_cast<int>(std::min<Index>(members / small_block, most_team_blocks));
  threads = static_cast<int>(std::min<Index>(members / blocks, most_team_threads));

  const Index runs = std::max<Index>(detail::ceil_div(row_runs, Index{threads} * blocks), 1);
  held_runs = static_cast<int>(std::min<Index>(runs, 64));
  reloads = held_runs < runs || shared_bytes(*this, inputs) > detail::shared_memory_limit(device);
  // 48 KB, which every GPU has room for.
  if (reloads) threads = std::min(threads, most_team_threads / 2), held_runs = 6 / inputs;
}

void TeamPlan::launch(const Device& device, const void* kernel, const void* job, Index rows,
                      int inputs) const {
  const detail::DeviceScope scope(device);
  const std::size_t bytes = shared_bytes(*this, inputs);
  if (bytes > std::size_t{48} << 10) {
    // The most, since another thread may launch the same kernel with another size.
    detail::check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            static_cast<int>(detail::shared_memory_limit(device))),
                       "reserving shared memory");
  }
  const Index grid = detail::ceil_div(rows, block_threads() / threads) * blocks;
  detail::check_block_count(grid, GridShape(rows));
  cudaLaunchAttribute cluster{.id = cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {static_cast<unsigned>(blocks), 1, 1};
  const cudaLaunchConfig_t config{dim3(grid), dim3(block_threads()), bytes, device.stream(),
                                  &cluster,   blocks > 1 ? 1U : 0U};
  const void* arguments[] = {job, this};
  cudaLaunchKernelExC(&config, kernel, const_cast<void**>(arguments));
  detail::check_launch();
}

}  // namespace gridkeel::ml

#include "cuda/rows/team_plan.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "cuda/hopper/support.hpp"
#include "gridkeel/core/detail/shared_memory.cuh"
#include "gridkeel/core/error.hpp"
#include "tensor/wide.hpp"

namespace gridkeel::ml {
namespace {

Index power_of_two_from(Index least) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

}  // namespace

TeamPlan::TeamPlan(const Device& device, Index row_runs, int inputs) {
  if (row_runs > std::numeric_limits<int>::max() - most_team_threads * most_team_blocks)
    throw InvalidArgument("a row is longer than 32 GiB");
  // Neighbours read whole sectors. Small blocks leave room for several on a multiprocessor, so that some load
  // while others store, and few runs leave its cache room for parameters. A cluster takes longer to meet, so
  // each of its threads does more.
  constexpr Index coalescing_threads = 2, small_block = 256, few_runs = 8, many_runs = 16;
  const auto members_for = [&](Index thread_runs) {
    return power_of_two_from(
        std::max(detail::ceil_div(row_runs * inputs, thread_runs), std::min(row_runs, coalescing_threads)));
  };
  const Index wanted = std::max(std::min(members_for(few_runs), small_block), members_for(many_runs));
  if (wanted > small_block && toolkit_has_sends && hopper::is_usable(device))
    blocks = static_cast<int>(std::min<Index>(wanted / small_block, most_team_blocks));
  threads = static_cast<int>(std::min<Index>(wanted / blocks, most_team_threads));
  members = threads * blocks;
  member_bits = std::countr_zero(static_cast<unsigned>(members));
  warps = members / 32;

  constexpr int line_bytes = 128;
  const Index header_bytes = 2 * (sizeof(std::uint64_t) + sizeof(float) * most_totals * warps);
  first_slot = static_cast<int>(detail::ceil_div(header_bytes, line_bytes) * (line_bytes / wide_bytes));
  const auto bytes_for = [&](Index runs) {
    return (first_slot + runs * inputs * block_threads()) * wide_bytes;
  };
  const Index runs = detail::ceil_div(row_runs, members);
  held_runs =
      bytes_for(runs) <= static_cast<Index>(detail::shared_memory_limit(device)) ? static_cast<int>(runs) : 0;
  shared_bytes = static_cast<int>(bytes_for(held_runs));
}

void TeamPlan::launch(const Device& device, const void* kernel, const void* job, Index rows) const {
  const detail::DeviceScope scope(device);
  const auto bytes = static_cast<std::size_t>(shared_bytes);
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

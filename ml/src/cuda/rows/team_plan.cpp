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

/// A power of two. Neighbours read whole sectors.
Index members_for(Index row_runs, Index thread_runs, int inputs = 1) {
  constexpr Index coalescing_threads = 2;
  const Index least =
      std::max(detail::ceil_div(row_runs * inputs, thread_runs), std::min(row_runs, coalescing_threads));
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

}  // namespace

TeamPlan::TeamPlan(const Device& device, Index row_runs, int inputs) {
  if (row_runs > std::numeric_limits<int>::max() - most_team_threads * most_team_blocks)
    throw InvalidArgument("a row is longer than 32 GiB");
  // Small blocks leave room for several on a multiprocessor, so that some load while others store, and few
  // runs leave its cache room for parameters. A cluster takes longer to meet, so each of its threads does
  // more.
  constexpr Index small_block = 256, few_runs = 8, many_runs = 16;
  const Index wanted = std::max(std::min(members_for(row_runs, few_runs, inputs), small_block),
                                members_for(row_runs, many_runs, inputs));
  if (wanted > small_block && toolkit_has_sends && hopper::is_usable(device))
    blocks = static_cast<int>(std::min<Index>(wanted / small_block, most_team_blocks));
  threads = static_cast<int>(std::min<Index>(wanted / blocks, most_team_threads));
  arrange(device, detail::ceil_div(row_runs, Index{threads} * blocks), inputs);
}

std::optional<TeamPlan> TeamPlan::of_columns(const Device& device, Index row_runs, int inputs) {
  const Index wanted = members_for(row_runs, column_team_runs);
  if (wanted > most_column_team_threads) return {};
  TeamPlan plan;
  plan.threads = static_cast<int>(wanted);
  plan.arrange(device, 2 * column_team_runs, inputs);
  return plan.held_runs > 0 ? std::optional(plan) : std::nullopt;
}

Index TeamPlan::column_teams(const Device& device, Index rows) const {
  // A team with fewer rows would write more sums than it read, and with more their errors would add up.
  constexpr Index least_rows = 4, most_rows = 128;
  const Index at_once = Index{detail::gpu_attribute(device, cudaDevAttrMultiProcessorCount)} *
                        most_column_team_threads / threads;
  return std::min(detail::ceil_div(rows, least_rows), detail::ceil_div(rows, at_once * most_rows) * at_once);
}

void TeamPlan::arrange(const Device& device, Index thread_runs, int inputs) {
  members = threads * blocks;
  member_bits = std::countr_zero(static_cast<unsigned>(members));
  warps = members / 32;

  constexpr int line_bytes = 128;
  const Index header_bytes = 2 * (sizeof(std::uint64_t) + sizeof(float) * most_totals * warps);
  first_slot = static_cast<int>(detail::ceil_div(header_bytes, line_bytes) * (line_bytes / wide_bytes));
  const auto bytes_for = [&](Index runs) {
    return (first_slot + runs * inputs * block_threads()) * wide_bytes;
  };
  const bool fits = bytes_for(thread_runs) <= static_cast<Index>(detail::shared_memory_limit(device));
  held_runs = fits ? static_cast<int>(thread_runs) : 0;
  shared_bytes = static_cast<int>(bytes_for(held_runs));
}

void TeamPlan::launch(const Device& device, const void* kernel, const void* job, Index teams) const {
  const detail::DeviceScope scope(device);
  const auto bytes = static_cast<std::size_t>(shared_bytes);
  if (bytes > std::size_t{48} << 10) {
    // The most, since another thread may launch the same kernel with another size.
    detail::check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            static_cast<int>(detail::shared_memory_limit(device))),
                       "reserving shared memory");
  }
  const Index grid = detail::ceil_div(teams, block_threads() / threads) * blocks;
  detail::check_block_count(grid, GridShape(teams));
  cudaLaunchAttribute cluster{.id = cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {static_cast<unsigned>(blocks), 1, 1};
  const cudaLaunchConfig_t config{dim3(grid), dim3(block_threads()), bytes, device.stream(),
                                  &cluster,   blocks > 1 ? 1U : 0U};
  const void* arguments[] = {job, this};
  cudaLaunchKernelExC(&config, kernel, const_cast<void**>(arguments));
  detail::check_launch();
}

}  // namespace gridkeel::ml

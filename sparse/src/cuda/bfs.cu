// The whole search is one cooperative kernel, with a barrier of the grid between levels. Every thread reads
// the same tallies, and so takes the same direction.

#include <cooperative_groups.h>

#include "cuda/bfs_bottom_up.cuh"
#include "cuda/bfs_top_down.cuh"
#include "gridkeel/core/detail/cuda.cuh"
#include "gridkeel/core/detail/execution.hpp"

namespace gridkeel::sparse {
namespace {

/// This level's, the next one's, and one that is being cleared.
constexpr int tally_count = 3;

struct Job {
  Search search;
  int source;
  int edges;
  Direction direction;
  QueueItem* queue;  ///< Each vertex enters at most once.
  Tally* tallies;    ///< Zero at the start.
  /// The number of levels, then the size of each.
  int* sizes;
};

__global__ void __launch_bounds__(search_threads, 1) search_levels(const __grid_constant__ Job job) {
  __shared__ int staged_by_warp[search_threads / warp_size][QueueWriter::capacity];
  int* staged = staged_by_warp[threadIdx.x / warp_size];
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const Search& search = job.search;
  const bool is_first_thread = grid.thread_rank() == 0;
  QueueItem* queue = job.queue;
  if (warp_number() == 0) {
    QueueWriter writer(search.outgoing, staged, queue, job.tallies, true);
    writer.add_if(is_first_thread, job.source);
    writer.flush();
    search.levels[job.source] = 0;
    search.parents[job.source] = job.source;
  }
  int unreached_edges = job.edges;
  bool came_bottom_up = false;
  for (int level = 0;; ++level) {
    grid.sync();
    Tally* const current = job.tallies + level % tally_count;
    Tally* const next = job.tallies + (level + 1) % tally_count;
    const Counts found = current->found;
    if (found == 0) {
      if (is_first_thread) job.sizes[0] = level;
      return;
    }
    if (is_first_thread) {
      job.sizes[level + 1] = vertices_in(found);
      job.tallies[(level + 2) % tally_count] = {};
    }
    unreached_edges -= edges_in(found);
    const bool bottom_up = goes_bottom_up(job.direction, edges_in(found), unreached_edges, search.vertices);
    if (bottom_up != came_bottom_up) {
      if (bottom_up) {
        mark_frontier(search, level);
      } else {
        QueueWriter writer(search.outgoing, staged, queue, current, false);
        queue_frontier(search, level, writer);
      }
      grid.sync();
    }
    came_bottom_up = bottom_up;
    if (bottom_up) {
      step_bottom_up(search, level, next);
      continue;
    }
    const Tally tally = *current;
    QueueWriter writer(search.outgoing, staged, queue + vertices_in(tally.queued), next, true);
    if (tally.has_long_list != 0) {
      follow_any_lists(search, level, queue, tally.queued, writer);
    } else {
      follow_short_lists(search, level, queue, tally.queued, writer);
    }
    writer.flush();
    queue += vertices_in(tally.queued);
  }
}

std::vector<Index> download_sizes(const Device& device, Span<const int> sizes) {
  constexpr Index usual_depth = 64;
  std::vector<int> known = download(device, sizes.first(detail::smaller(usual_depth, sizes.size())));
  const Index depth = known.front();
  if (depth >= std::ssize(known)) known = download(device, sizes.first(depth + 1));
  return {known.begin() + 1, known.begin() + 1 + depth};
}

}  // namespace

std::vector<Index> search_on_gpu(const GraphState& graph, int source, Direction direction,
                                 Span<std::int32_t> levels, Span<std::int32_t> parents) {
  const Device& device = graph.device;
  const detail::DeviceScope scope(device);
  const Index words = detail::ceil_div(graph.vertices(), warp_size);
  Buffer<unsigned> bitmaps(device, 3 * words);
  Buffer<QueueItem> queue(device, graph.vertices());
  Buffer<Tally> tallies = zeros<Tally>(device, tally_count);
  Buffer<int> sizes(device, graph.vertices() + 1);
  Job job{.search = {.outgoing = graph.outgoing(),
                     .incoming = graph.incoming(),
                     .vertices = static_cast<int>(graph.vertices()),
                     .levels = levels.data(),
                     .parents = reinterpret_cast<unsigned*>(parents.data()),
                     .waiting = bitmaps.data(),
                     .frontiers = bitmaps.data() + words},
          .source = source,
          .edges = static_cast<int>(graph.edges()),
          .direction = direction,
          .queue = queue.data(),
          .tallies = tallies.data(),
          .sizes = sizes.data()};
  const auto* kernel = reinterpret_cast<const void*>(search_levels);
  const Index useful = detail::ceil_div(detail::larger(graph.vertices(), graph.edges() / 8), search_threads);
  const auto blocks = static_cast<unsigned>(
      detail::smaller<Index>(useful, detail::resident_blocks(device, kernel, search_threads)));
  void* arguments[] = {&job};
  detail::check_cuda(
      cudaLaunchCooperativeKernel(kernel, blocks, search_threads, arguments, 0, device.stream()),
      "starting a search");
  return download_sizes(device, sizes);
}

}  // namespace gridkeel::sparse

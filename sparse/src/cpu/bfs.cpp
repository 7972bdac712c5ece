#include <atomic>
#include <mutex>

#include "graph/graph_state.hpp"
#include "gridkeel/core/detail/execution.hpp"

namespace gridkeel::sparse {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

using Vertices = std::vector<std::int32_t>;

struct Search {
  const GraphState& graph;
  Span<std::int32_t> levels, parents;
  int level = 0;

  int level_of(int vertex) const { return std::atomic_ref(levels[vertex]).load(relaxed); }

  void reach(int vertex, Vertices& found) const {
    std::atomic_ref(levels[vertex]).store(level + 1, relaxed);
    found.push_back(vertex);
  }

  void look_from(int vertex, Vertices& found) const {
    const Adjacency out = graph.outgoing();
    for (int k = out.offsets[vertex]; k < out.offsets[vertex + 1]; ++k) {
      const int neighbour = out.neighbours[k];
      if (const int seen = level_of(neighbour); seen >= 0 && seen <= level) continue;
      const std::atomic_ref parent(parents[neighbour]);
      int before = parent.load(relaxed);
      while ((before < 0 || before > vertex) && !parent.compare_exchange_weak(before, vertex, relaxed))
        continue;
      if (before < 0) reach(neighbour, found);
    }
  }

  void look_for_frontier(int vertex, Vertices& found) const {
    const Adjacency in = graph.incoming();
    if (level_of(vertex) >= 0) return;
    for (int k = in.offsets[vertex]; k < in.offsets[vertex + 1]; ++k) {
      if (level_of(in.neighbours[k]) != level) continue;
      parents[vertex] = in.neighbours[k];
      return reach(vertex, found);
    }
  }

  /// What look(i, found) finds for every i below `count`.
  template <class Look>
  Vertices collect(Index count, const Look& look) const {
    constexpr Index grain = 512;
    Vertices all;
    std::mutex mutex;
    detail::for_each_range(graph.device, count, grain, [&](Index begin, Index end) {
      Vertices found;
      for (Index i = begin; i < end; ++i) look(static_cast<int>(i), found);
      const std::lock_guard lock(mutex);
      all.insert(all.end(), found.begin(), found.end());
    });
    return all;
  }
};

}  // namespace

std::vector<Index> search_on_cpu(const GraphState& graph, int source, Direction direction,
                                 Span<std::int32_t> levels, Span<std::int32_t> parents) {
  const detail::DeviceScope scope(graph.device);
  levels[source] = 0;
  parents[source] = source;
  std::vector<Index> sizes;
  Index unreached_edges = graph.edges();
  Vertices frontier{source};
  for (Search search{graph, levels, parents}; !frontier.empty(); ++search.level) {
    sizes.push_back(std::ssize(frontier));
    Index frontier_edges = 0;
    for (const int vertex : frontier) frontier_edges += graph.outgoing().degree(vertex);
    unreached_edges -= frontier_edges;
    if (goes_bottom_up(direction, frontier_edges, unreached_edges, graph.vertices())) {
      frontier = search.collect(graph.vertices(),
                                [&](int i, Vertices& found) { search.look_for_frontier(i, found); });
    } else {
      frontier =
          search.collect(sizes.back(), [&](int i, Vertices& found) { search.look_from(frontier[i], found); });
    }
  }
  return sizes;
}

}  // namespace gridkeel::sparse

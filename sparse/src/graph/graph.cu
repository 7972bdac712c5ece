#include <numeric>

#include "graph/graph_state.hpp"
#include "gridkeel/core/error.hpp"
#include "input.hpp"
#include "primitives.cuh"

namespace gridkeel::sparse {
namespace {

using Word = std::uint32_t;

struct Joined {
  Span<const Word> head, tail;
  GK_HD Word operator()(Index i) const { return i < head.size() ? head[i] : tail[i - head.size()]; }
};

struct Differs {
  Span<const std::int32_t> a, b;
  GK_HD bool operator()(Index i) const { return a[i] != b[i]; }
};

struct MarkUnreached {
  Span<std::int32_t> levels, parents;
  GK_HD void operator()(Index vertex) const { levels[vertex] = parents[vertex] = -1; }
};

Pattern assemble_edges(const Device& device, const Places& places) {
  Pattern pattern = assemble(device, places);
  pattern.value_map = {};
  return pattern;
}

bool same_edges(const Device& device, const Pattern& a, const Pattern& b) {
  return !find_first(device, a.rows, Differs{a.row_offsets, b.row_offsets}) &&
         !find_first(device, a.entries(), Differs{a.column_indices, b.column_indices});
}

template <class Int>
std::shared_ptr<GraphState> from_csr(const Device& device, Span<const Int> offsets, Span<const Int> columns,
                                     const GraphOptions& options) {
  const Index vertices = detail::larger<Index>(offsets.size() - 1, 0);
  return std::make_shared<GraphState>(device, places_of_csr(device, vertices, vertices, offsets, columns),
                                      options);
}

}  // namespace

GraphState::GraphState(Device on, Places places, const GraphOptions& options) : device(std::move(on)) {
  if (places.rows != places.columns) {
    throw InvalidArgument("a graph needs a square matrix, not " + std::to_string(places.rows) + " by " +
                          std::to_string(places.columns));
  }
  if (options.undirected) {
    const Index both_ways = 2 * places.row.size();
    check_sizes(places.rows, places.rows, both_ways);
    places = {places.rows, places.rows, tabulate<Word>(device, both_ways, Joined{places.row, places.column}),
              tabulate<Word>(device, both_ways, Joined{places.column, places.row})};
  }
  outgoing_ = assemble_edges(device, places);
  if (options.undirected) return;
  std::swap(places.row, places.column);
  incoming_ = assemble_edges(device, places);
  if (same_edges(device, outgoing_, *incoming_)) incoming_.reset();
}

Graph::Graph(const Device& device, const Triplets& edges, const GraphOptions& options)
    : state_(std::make_shared<GraphState>(device, places_of(device, edges), options)) {}

Graph::Graph(const Device& device, Span<const std::int32_t> row_offsets,
             Span<const std::int32_t> column_indices, const GraphOptions& options)
    : state_(from_csr(device, row_offsets, column_indices, options)) {}

Graph::Graph(const Device& device, Span<const std::int64_t> row_offsets,
             Span<const std::int64_t> column_indices, const GraphOptions& options)
    : state_(from_csr(device, row_offsets, column_indices, options)) {}

const Device& Graph::device() const { return state_->device; }
Index Graph::vertices() const { return state_->vertices(); }
Index Graph::edges() const { return state_->edges(); }

BfsResult bfs(const Graph& graph, Index source, const BfsOptions& options) {
  const Device& device = graph.device();
  const Index vertices = graph.vertices();
  if (source < 0 || source >= vertices) {
    throw InvalidArgument("bfs: the source is " + std::to_string(source) + ", but there are " +
                          std::to_string(vertices) + " vertices, counted from 0");
  }
  BfsResult result{{device, vertices}, {device, vertices}};
  for_each(device, vertices, MarkUnreached{result.levels, result.parents});
  auto* search = search_on_cpu;
#if GRIDKEEL_HAS_CUDA
  if (device.backend() == Backend::cuda) search = search_on_gpu;
#endif
  result.level_sizes =
      search(graph.state(), static_cast<int>(source), options.direction, result.levels, result.parents);
  result.unreached =
      vertices - std::accumulate(result.level_sizes.begin(), result.level_sizes.end(), Index{0});
  return result;
}

}  // namespace gridkeel::sparse

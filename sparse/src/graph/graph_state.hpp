#pragma once

#include "gridkeel/sparse/graph.hpp"
#include "pattern.hpp"

namespace gridkeel::sparse {

/// Each vertex's neighbours in one direction, in ascending order.
struct Adjacency {
  const std::int32_t* offsets;
  const std::int32_t* neighbours;

  GK_HD int degree(int vertex) const { return offsets[vertex + 1] - offsets[vertex]; }
};

class GraphState {
 public:
  GraphState(Device on, Places places, const GraphOptions& options);

  Index vertices() const { return outgoing_.rows; }
  Index edges() const { return outgoing_.entries(); }
  Adjacency outgoing() const { return {outgoing_.row_offsets.data(), outgoing_.column_indices.data()}; }
  Adjacency incoming() const {
    return incoming_ ? Adjacency{incoming_->row_offsets.data(), incoming_->column_indices.data()}
                     : outgoing();
  }

  const Device device;

 private:
  Pattern outgoing_;
  /// Nothing if every edge also leads back.
  std::optional<Pattern> incoming_;
};

/// Top-down looks at every edge of the frontier. Bottom-up passes over all vertices, and looks at the edges
/// of those not reached until each meets the frontier, which is soon if that is large (Beamer et al. 2012).
GK_HD inline bool goes_bottom_up(Direction direction, Index frontier_edges, Index unreached_edges,
                                 Index vertices) {
  constexpr Index saving = 24;
  if (direction != Direction::automatic) return direction == Direction::bottom_up;
  return saving * frontier_edges > unreached_edges + vertices;
}

// These fill `levels` and `parents`, which hold -1, and return the levels' sizes.
std::vector<Index> search_on_cpu(const GraphState& graph, int source, Direction direction,
                                 Span<std::int32_t> levels, Span<std::int32_t> parents);
std::vector<Index> search_on_gpu(const GraphState& graph, int source, Direction direction,
                                 Span<std::int32_t> levels, Span<std::int32_t> parents);

}  // namespace gridkeel::sparse

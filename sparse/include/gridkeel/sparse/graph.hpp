#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "gridkeel/sparse/arrays.hpp"
#include "gridkeel/sparse/triplets.hpp"

namespace gridkeel::sparse {

struct GraphOptions {
  /// Whether each edge also leads back.
  bool undirected = false;
};

/// Not part of the interface.
class GraphState;

/// A graph on a device. Entry (i, j) of a square matrix is an edge from i to j, whatever its value. Copies
/// share the edges.
class Graph {
 public:
  Graph(const Device& device, const Triplets& edges, const GraphOptions& options = {});
  /// Copies a CSR pattern that is on the device, with int32_t or int64_t indices.
  Graph(const Device& device, Span<const std::int32_t> row_offsets, Span<const std::int32_t> column_indices,
        const GraphOptions& options = {});
  Graph(const Device& device, Span<const std::int64_t> row_offsets, Span<const std::int64_t> column_indices,
        const GraphOptions& options = {});

  const Device& device() const;
  Index vertices() const;
  /// Distinct edges, counted in each direction that they lead.
  Index edges() const;

  /// For gridkeel's own use.
  const GraphState& state() const { return *state_; }

 private:
  std::shared_ptr<const GraphState> state_;
};

enum class Direction : std::uint8_t {
  automatic,  ///< Whichever is less work, level by level.
  top_down,   ///< The frontier looks for new vertices.
  bottom_up,  ///< The vertices not yet reached look for the frontier.
};

struct BfsOptions {
  /// The result is the same in any direction.
  Direction direction = Direction::automatic;
};

struct BfsResult {
  /// Each vertex's distance from the source in edges; -1 if there is no path.
  Buffer<std::int32_t> levels;
  /// The lowest-numbered vertex of the level before with an edge to it; -1 if there is no path. The source is
  /// its own parent.
  Buffer<std::int32_t> parents;
  /// How many vertices each level has, from the source's 1 on.
  std::vector<Index> level_sizes;
  Index unreached = 0;
};

/// Breadth-first search from `source`, counted from 0. Waits for the result.
BfsResult bfs(const Graph& graph, Index source, const BfsOptions& options = {});

}  // namespace gridkeel::sparse

#pragma once

// Matrices and graphs for tests and benchmarks. Cell (x, y, z) of a grid has the number x + X (y + Y z).

#include <cstdint>
#include <optional>

#include "gridkeel/core/grid_shape.hpp"
#include "gridkeel/sparse/triplets.hpp"

namespace gridkeel::sparse {

struct StencilOptions {
  /// With a seed each face has a random coefficient between 0.5 and 1.5; else 1.
  std::optional<std::uint64_t> seed;
};

/// The 3-, 5- or 7-point matrix of -div(c grad u), with u = 0 beyond the walls: symmetric positive definite.
Triplets stencil_matrix(const GridShape& shape, const StencilOptions& options = {});

/// A pattern with an edge each way between neighbouring cells.
Triplets grid_graph(const GridShape& shape);

struct RmatOptions {
  std::uint64_t seed = 0;
  /// Renumbers the vertices, so that their numbers say nothing of their degrees.
  bool scramble = true;
  /// Whether entries have random values between -1 and 1; else it is a pattern.
  bool weighted = false;
};

/// An R-MAT (Kronecker) graph of 2^scale vertices, with Graph500's probabilities 0.57, 0.19, 0.19 and 0.05.
/// Some edges repeat.
Triplets rmat_matrix(int scale, Index edges_per_vertex, const RmatOptions& options = {});

}  // namespace gridkeel::sparse

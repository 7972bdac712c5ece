#pragma once

#include <cstdint>

#include "gridkeel/core/host_array.hpp"

namespace gridkeel::sparse {

/// The most rows, columns or entries of a matrix, and vertices or edges of a graph.
constexpr Index max_size = 0x7fffffff;

/// A matrix on the host, as files and generators give it. Entries come in any order, indices start at 0, and
/// entries at one place are summed. As a graph, entry (i, j) is an edge from i to j.
struct Triplets {
  Index rows = 0;
  Index columns = 0;
  HostArray<std::int32_t> row_indices;
  HostArray<std::int32_t> column_indices;
  /// The real parts. Empty for a pattern, whose entries are all 1.
  HostArray<double> values;
  /// Empty for a real matrix.
  HostArray<double> imaginary_parts;

  Index size() const { return row_indices.size(); }
  bool is_complex() const { return !imaginary_parts.empty(); }
};

}  // namespace gridkeel::sparse

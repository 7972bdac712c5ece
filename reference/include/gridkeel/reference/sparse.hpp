#pragma once

// Sparse matrices as lists of entries. Rows, columns and vertices count from 0.

#include <cstdint>
#include <vector>

#include "gridkeel/reference/types.hpp"

namespace gridkeel::reference {

struct Entry {
  std::int64_t row, column;
  Complex value;
};

struct SparseMatrix {
  std::int64_t rows = 0, columns = 0;
  /// In any order. Those at one place add up.
  std::vector<Entry> entries;
};

/// A copy of anything with the fields of sparse::Triplets.
template <class Triplets>
SparseMatrix to_sparse(const Triplets& triplets) {
  SparseMatrix matrix{triplets.rows, triplets.columns, {}};
  const auto count = static_cast<std::int64_t>(triplets.row_indices.size());
  matrix.entries.reserve(count);
  for (std::int64_t k = 0; k < count; ++k) {
    const double real = triplets.values.empty() ? 1 : triplets.values[k];
    const double imaginary = triplets.imaginary_parts.empty() ? 0 : triplets.imaginary_parts[k];
    matrix.entries.push_back({triplets.row_indices[k], triplets.column_indices[k], {real, imaginary}});
  }
  return matrix;
}

Vector multiply(const SparseMatrix& a, const Vector& x);

SparseMatrix transposed(const SparseMatrix& a);
SparseMatrix adjoint(const SparseMatrix& a);

/// Both are -1 for a vertex that is not reached.
struct Search {
  /// Distances from the source, in edges.
  std::vector<std::int64_t> levels;
  /// The lowest-numbered vertex of the level before with an edge to this one. The source is its own parent.
  std::vector<std::int64_t> parents;
};

/// Entry (i, j) is an edge from i to j, whatever its value.
Search breadth_first_search(const SparseMatrix& graph, std::int64_t source, bool undirected = false);

/// The lower factor L of IC(0): L L^H equals A + shift diag(A) wherever the lower triangle of A has an entry,
/// and L has no others. They come row by row, with ascending columns. Throws std::domain_error if a pivot is
/// not positive.
SparseMatrix incomplete_cholesky(const SparseMatrix& a, double shift = 0);

}  // namespace gridkeel::reference

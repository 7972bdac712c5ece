#include "gridkeel/reference/sparse.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "require.hpp"

namespace gridkeel::reference {
namespace {

void require_entries_inside(const SparseMatrix& a) {
  if (a.rows < 0 || a.columns < 0) throw std::invalid_argument("reference: a matrix has a negative size");
  for (const auto& [row, column, value] : a.entries) {
    if (row >= 0 && row < a.rows && column >= 0 && column < a.columns) continue;
    throw std::invalid_argument("reference: entry (" + std::to_string(row) + ", " + std::to_string(column) +
                                ") lies outside the matrix");
  }
}

void require_square(const SparseMatrix& a) {
  require_entries_inside(a);
  require_size("a row of a square matrix", a.columns, a.rows);
}

/// A row's values by column.
using Row = std::map<std::int64_t, Complex>;

/// The sum of a[k] conj(b[k]) over the columns k < end that both have.
Complex overlap(const Row& a, const Row& b, std::int64_t end) {
  Complex sum = 0;
  for (const auto& [k, value] : a) {
    if (k >= end) break;
    if (const auto other = b.find(k); other != b.end()) sum += value * std::conj(other->second);
  }
  return sum;
}

}  // namespace

Vector multiply(const SparseMatrix& a, const Vector& x) {
  require_entries_inside(a);
  require_size("x", x.size(), a.columns);
  Vector y(a.rows);
  for (const auto& [row, column, value] : a.entries) y[row] += value * x[column];
  return y;
}

SparseMatrix transposed(const SparseMatrix& a) {
  SparseMatrix result{a.columns, a.rows, a.entries};
  for (Entry& entry : result.entries) std::swap(entry.row, entry.column);
  return result;
}

SparseMatrix adjoint(const SparseMatrix& a) {
  SparseMatrix result = transposed(a);
  for (Entry& entry : result.entries) entry.value = std::conj(entry.value);
  return result;
}

Search breadth_first_search(const SparseMatrix& graph, std::int64_t source, bool undirected) {
  require_square(graph);
  if (source < 0 || source >= graph.rows) {
    throw std::invalid_argument("reference: there is no vertex " + std::to_string(source));
  }
  std::vector<std::vector<std::int64_t>> neighbours(graph.rows);
  for (const Entry& edge : graph.entries) {
    neighbours[edge.row].push_back(edge.column);
    if (undirected) neighbours[edge.column].push_back(edge.row);
  }

  Search search{std::vector<std::int64_t>(graph.rows, -1), std::vector<std::int64_t>(graph.rows, -1)};
  search.levels[source] = 0;
  search.parents[source] = source;
  for (std::vector<std::int64_t> frontier{source}; !frontier.empty();) {
    std::vector<std::int64_t> next;
    for (const std::int64_t from : frontier) {
      for (const std::int64_t to : neighbours[from]) {
        if (search.levels[to] >= 0) continue;
        search.levels[to] = search.levels[from] + 1;
        search.parents[to] = from;
        next.push_back(to);
      }
    }
    std::sort(next.begin(), next.end());  // So the first to find a vertex is the lowest-numbered.
    frontier = std::move(next);
  }
  return search;
}

SparseMatrix incomplete_cholesky(const SparseMatrix& a, double shift) {
  require_square(a);
  std::vector<Row> lower(a.rows);
  for (const auto& [row, column, value] : a.entries) {
    if (column <= row) lower[row][column] += value;
  }

  SparseMatrix factor{a.rows, a.columns, {}};
  for (std::int64_t i = 0; i < a.rows; ++i) {
    Row& row = lower[i];
    // l(i, j) = (a(i, j) - sum over k < j of l(i, k) conj l(j, k)) / l(j, j)
    for (auto& [j, value] : row) {
      if (j < i) value = (value - overlap(row, lower[j], j)) / lower[j][j].real();
    }
    const double pivot = (1 + shift) * row[i].real() - overlap(row, row, i).real();
    if (!(pivot > 0)) {
      throw std::domain_error("reference: the pivot of row " + std::to_string(i) + " is not positive");
    }
    row[i] = std::sqrt(pivot);
    for (const auto& [j, value] : row) factor.entries.push_back({i, j, value});
  }
  return factor;
}

}  // namespace gridkeel::reference

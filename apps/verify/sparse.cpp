#include "verify/sparse.hpp"

#include <algorithm>
#include <cmath>

#include "common/columns.hpp"
#include "gridkeel/reference/compare.hpp"
#include "gridkeel/reference/sparse.hpp"
#include "verify/worse.hpp"

namespace gridkeel::apps {
namespace {

using reference::Vector;

Vector exact_column(const io::Array& array, Index column) {
  return column_of<reference::Complex>(array, column);
}

}  // namespace

double verify_product(const sparse::Triplets& a, sparse::Operation operation, const io::Array& x,
                      const io::Array& y) {
  reference::SparseMatrix matrix = reference::to_sparse(a);
  if (operation == sparse::Operation::transpose) matrix = reference::transposed(matrix);
  if (operation == sparse::Operation::adjoint) matrix = reference::adjoint(matrix);
  reference::SparseMatrix magnitudes = matrix;
  for (reference::Entry& entry : magnitudes.entries) entry.value = std::abs(entry.value);

  double worst = 0;
  for (Index column = 0; column < column_count(x); ++column) {
    Vector input = exact_column(x, column);
    const Vector expected = reference::multiply(matrix, input);
    for (reference::Complex& value : input) value = std::abs(value);
    const Vector scale = reference::multiply(magnitudes, input);
    const Vector actual = exact_column(y, column);
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
      error = std::hypot(error, std::abs(actual[i] - expected[i]));
      size = std::hypot(size, scale[i].real());
    }
    worst = worse(worst, error == 0 ? 0 : error / size);
  }
  return worst;
}

double solution_threshold(double tolerance) { return std::max(2 * tolerance, 1e-14); }

double verify_solution(const sparse::Triplets& a, const std::optional<io::Array>& b, const io::Array& x) {
  const reference::SparseMatrix matrix = reference::to_sparse(a);
  double worst = 0;
  for (Index column = 0; column < column_count(x); ++column) {
    const Vector right_side =
        b ? exact_column(*b, column) : reference::multiply(matrix, Vector(a.columns, 1));
    const Vector product = reference::multiply(matrix, exact_column(x, column));
    worst = worse(worst, reference::relative_error(product, right_side));
  }
  return worst;
}

double verify_search(const sparse::Triplets& edges, Index source, bool undirected,
                     const std::vector<std::int32_t>& levels, const std::vector<std::int32_t>& parents) {
  const auto expected = reference::breadth_first_search(reference::to_sparse(edges), source, undirected);
  double wrong = 0;
  for (Index v = 0; v < edges.rows; ++v) {
    if (levels.at(v) != expected.levels[v] || parents.at(v) != expected.parents[v]) ++wrong;
  }
  return wrong / static_cast<double>(edges.rows);
}

}  // namespace gridkeel::apps

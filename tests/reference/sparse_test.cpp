// The sparse reference is held to cases worked by hand, and to the properties that define its results.

#include "gridkeel/reference/sparse.hpp"

#include <stdexcept>

#include "gridkeel/reference/cg.hpp"
#include "gridkeel/reference/compare.hpp"
#include "support/catch.hpp"

namespace gridkeel::reference {
namespace {

using Numbers = std::vector<std::int64_t>;

/// Both triangles, from the lower one.
SparseMatrix hermitian(std::int64_t size, const std::vector<Entry>& lower) {
  SparseMatrix a{size, size, lower};
  for (const auto& [row, column, value] : lower) {
    if (row != column) a.entries.push_back({column, row, std::conj(value)});
  }
  return a;
}

Vector unit(std::int64_t size, std::int64_t i) {
  Vector x(size);
  x[i] = 1;
  return x;
}

}  // namespace

TEST_CASE("a sparse product adds duplicates, and transposes with or without conjugation") {
  // [ 1   0  2i ]
  // [ 0  -3   0 ]
  const SparseMatrix a{2, 3, {{1, 1, -5}, {0, 2, {0, 2}}, {0, 0, 1}, {1, 1, 2}}};
  CHECK(multiply(a, {1, 10, 100}) == Vector{{1, 200}, -30});
  CHECK(multiply(transposed(a), {1, 10}) == Vector{1, -30, {0, 2}});
  CHECK(multiply(adjoint(a), {1, 10}) == Vector{1, -30, {0, -2}});
  CHECK(multiply({2, 0, {}}, {}) == Vector{0, 0});
  CHECK_THROWS_AS(multiply(a, {1, 10}), std::invalid_argument);
  CHECK_THROWS_AS(multiply({2, 2, {{2, 0, 1}}}, {1, 10}), std::invalid_argument);
}

TEST_CASE("triplets are copied as a pattern, as real or as complex") {
  struct {
    std::int64_t rows = 2, columns = 3;
    std::vector<int> row_indices{1, 0}, column_indices{0, 2};
    std::vector<double> values, imaginary_parts;
  } triplets;
  CHECK(multiply(to_sparse(triplets), {1, 10, 100}) == Vector{100, 1});
  triplets.values = {2, 3};
  CHECK(multiply(to_sparse(triplets), {1, 10, 100}) == Vector{300, 2});
  triplets.imaginary_parts = {4, 5};
  CHECK(multiply(to_sparse(triplets), {1, 10, 100}) == Vector{{300, 500}, {2, 4}});
}

TEST_CASE("a search follows edges from row to column, and takes the lowest parent") {
  // Vertex 4 is discovered before 3, and its edge to 5 comes first, but 3 is the parent.
  const SparseMatrix graph{
      7, 7, {{4, 5, 1}, {0, 1, 0}, {0, 2, 1}, {2, 3, 1}, {1, 4, 1}, {3, 5, 1}, {6, 0, 1}, {5, 5, 1}}};
  const Search directed = breadth_first_search(graph, 0);
  CHECK(directed.levels == Numbers{0, 1, 1, 2, 2, 3, -1});
  CHECK(directed.parents == Numbers{0, 0, 0, 2, 1, 3, -1});
  const Search undirected = breadth_first_search(graph, 5, true);
  CHECK(undirected.levels == Numbers{3, 2, 2, 1, 1, 0, 4});
  CHECK(undirected.parents == Numbers{1, 4, 3, 5, 5, 5, 0});
  CHECK_THROWS_AS(breadth_first_search(graph, 7), std::invalid_argument);
  CHECK_THROWS_AS(breadth_first_search({2, 3, {}}, 0), std::invalid_argument);
}

TEST_CASE("the incomplete factor keeps the pattern, and reproduces the matrix on it") {
  const double shift = GENERATE(0.0, 0.25);
  // The full factor would fill in at (3, 1).
  const std::vector<Entry> lower{{0, 0, 4}, {1, 0, {1, 1}}, {1, 1, 5},       {2, 0, {0, 1}}, {2, 1, -1},
                                 {2, 2, 6}, {3, 0, {1, 2}}, {3, 2, {1, -1}}, {3, 3, 7}};
  const SparseMatrix factor = incomplete_cholesky(hermitian(4, lower), shift);
  const auto product = [&](std::int64_t row, std::int64_t column) {
    return multiply(factor, multiply(adjoint(factor), unit(4, column)))[row];
  };
  REQUIRE(factor.entries.size() == lower.size());
  for (std::size_t k = 0; k < lower.size(); ++k) {
    const auto& [row, column, value] = lower[k];
    CHECK((factor.entries[k].row == row && factor.entries[k].column == column));
    CHECK(std::abs(product(row, column) - value * (row == column ? 1 + shift : 1)) < 1e-14);
  }
  CHECK(std::abs(product(3, 1)) > 0.1);
}

TEST_CASE("Kershaw's positive definite matrix has an incomplete factor only with a shift") {
  const SparseMatrix kershaw = hermitian(
      4, {{0, 0, 3}, {1, 1, 3}, {2, 2, 3}, {3, 3, 3}, {1, 0, -2}, {2, 1, -2}, {3, 2, -2}, {3, 0, 2}});
  CHECK_THROWS_AS(incomplete_cholesky(kershaw), std::domain_error);
  CHECK(incomplete_cholesky(kershaw, 0.2).entries.size() == 8);
  CHECK_THROWS_AS(incomplete_cholesky({2, 2, {{0, 0, 1}}}), std::domain_error);
}

TEST_CASE("preconditioned CG takes a step for each distinct eigenvalue of the preconditioned matrix") {
  const SparseMatrix a{4, 4, {{0, 0, 1}, {1, 1, 10}, {2, 2, 100}, {3, 3, 1000}}};
  const SparseMatrix near_inverse{4, 4, {{0, 0, 1}, {1, 1, 0.2}, {2, 2, 0.01}, {3, 3, 0.002}}};
  const auto apply = [&](const Vector& x) { return multiply(a, x); };
  const auto precondition = [&](const Vector& x) { return multiply(near_inverse, x); };
  const Vector x{1, {0, 2}, {3, -1}, 4};
  CHECK(relative_error(conjugate_gradient(apply, precondition, apply(x), 1), x) > 0.1);
  CHECK(relative_error(conjugate_gradient(apply, precondition, apply(x), 2), x) < 1e-13);
  CHECK(relative_error(conjugate_gradient(apply, apply(x), 2), x) > 0.1);
  CHECK(conjugate_gradient(apply, precondition, Vector(4), 3) == Vector(4));
}

}  // namespace gridkeel::reference

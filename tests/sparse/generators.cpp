#include "gridkeel/sparse/generators.hpp"

#include <algorithm>
#include <numbers>
#include <set>

#include "problems.hpp"

namespace gridkeel::testing {
namespace {

using reference::to_sparse;

TEST_CASE("a stencil matrix has the Laplacian's eigenvectors") {
  const GridShape shape =
      GENERATE(GridShape(1), GridShape(9), GridShape(5, 1), GridShape(4, 7), GridShape(3, 5, 4));
  reference::Vector mode(shape.count(), 1);
  double eigenvalue = 0;
  for (Index axis = 0, stride = 1; axis < shape.rank(); stride *= shape[static_cast<int>(axis++)]) {
    const Index size = shape[static_cast<int>(axis)];
    const double angle = std::numbers::pi / static_cast<double>(size + 1);
    eigenvalue += 2 - 2 * std::cos(angle);
    for (Index i = 0; i < shape.count(); ++i)
      mode[i] *= std::sin(angle * static_cast<double>(i / stride % size + 1));
  }
  const auto product = reference::multiply(to_sparse(sparse::stencil_matrix(shape)), mode);
  for (auto& value : mode) value *= eigenvalue;
  CHECK(reference::relative_error(product, mode) <= 1e-14);
}

TEST_CASE("random coefficients leave a stencil symmetric, and its inner rows summing to zero") {
  const auto matrix = to_sparse(sparse::stencil_matrix({4, 3, 5}, {.seed = 1}));
  const auto x = reference::to_vector(random_vector<double>(60));
  CHECK(reference::relative_error(multiply(matrix, x), multiply(transposed(matrix), x)) <= 1e-15);
  const auto sums = multiply(matrix, reference::Vector(60, 1));
  CHECK(std::count_if(sums.begin(), sums.end(), [](auto sum) { return std::abs(sum) < 1e-14; }) == 2 * 1 * 3);
  CHECK(matrix.entries[0].value !=
        to_sparse(sparse::stencil_matrix({4, 3, 5}, {.seed = 2})).entries[0].value);
}

TEST_CASE("distances in a grid graph are Manhattan's") {
  const auto levels = reference::breadth_first_search(to_sparse(sparse::grid_graph({5, 3, 4})), 0).levels;
  for (Index i = 0; i < 60; ++i) CHECK(levels[i] == i % 5 + i / 5 % 3 + i / 15);
}

TEST_CASE("R-MAT picks its quadrants as stated, and scrambling only renames vertices") {
  const auto plain = sparse::rmat_matrix(10, 64, {.seed = 4, .scramble = false});
  const auto scrambled = sparse::rmat_matrix(10, 64, {.seed = 4});
  REQUIRE(plain.size() == 65'536);
  for (const int bit : {0, 1, 9}) {
    std::vector<double> shares(4);
    for (Index k = 0; k < plain.size(); ++k) {
      shares[(plain.row_indices[k] >> bit & 1) * 2 + (plain.column_indices[k] >> bit & 1)] += 1.0 / 65'536;
    }
    CHECK(reference::relative_error(shares, std::vector{0.57, 0.19, 0.19, 0.05}) < 0.015);
  }
  std::set<std::pair<int, int>> renamings;
  for (Index k = 0; k < plain.size(); ++k) {
    renamings.insert({{plain.row_indices[k], scrambled.row_indices[k]},
                      {plain.column_indices[k], scrambled.column_indices[k]}});
  }
  std::set<int> old_names;
  std::set<int> new_names;
  for (const auto& [from, to] : renamings) {
    old_names.insert(from);
    new_names.insert(to);
  }
  CHECK(old_names.size() == renamings.size());
  CHECK(new_names.size() == renamings.size());
  CHECK(*new_names.rbegin() < 1024);
}

TEST_CASE("a generator refuses a size above the limit") {
  CHECK_THROWS_AS(sparse::stencil_matrix({1000, 1000, 1000}), InvalidArgument);
  CHECK_THROWS_AS(sparse::grid_graph({100'000, 100'000}), InvalidArgument);
  CHECK_THROWS_AS(sparse::rmat_matrix(30, 16), InvalidArgument);
  CHECK_THROWS_AS(sparse::rmat_matrix(-1, 16), InvalidArgument);
}

}  // namespace
}  // namespace gridkeel::testing

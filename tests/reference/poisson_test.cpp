// The Poisson reference is held to cases worked by hand, and to fields whose derivatives are known.

#include "gridkeel/reference/poisson.hpp"

#include <cmath>
#include <stdexcept>

#include "gridkeel/reference/compare.hpp"
#include "support/catch.hpp"

namespace gridkeel::reference {
namespace {

using Values = std::vector<double>;
using enum Wall;

PoissonGrid line(std::int64_t size, const Face& low, const Face& high, bool on_nodes = false) {
  PoissonGrid grid{.sizes = {size}, .on_nodes = on_nodes};
  grid.faces[0] = {low, high};
  return grid;
}

}  // namespace

TEST_CASE("the Poisson stencil on cells has each kind of wall") {
  const Values u{1, 4, 2};
  CHECK(poisson_left_side(line(3, {dirichlet}, {dirichlet}), u) == Values{1, -5, -2});
  CHECK(poisson_left_side(line(3, {dirichlet, {5}}, {neumann, {7}}), u) == Values{11, -5, 9});
  CHECK(poisson_left_side(line(3, {periodic}, {periodic}), u) == Values{4, -5, 1});
  CHECK(poisson_left_side(line(2, {periodic}, {periodic}), {1, 4}) == Values{6, -6});
  CHECK(poisson_left_side(line(1, {periodic}, {periodic}), {3}) == Values{0});
  CHECK(poisson_left_side(line(1, {neumann, {1}}, {dirichlet, {5}}), {3}) == Values{5});

  PoissonGrid grid = line(3, {neumann, {1}}, {neumann});
  grid.spacing[0] = 0.5;
  grid.shift = 10;
  CHECK(poisson_left_side(grid, u) == Values{14 - 10, -20 - 40, 8 - 20});
}

TEST_CASE("the Poisson stencil on nodes skips a Dirichlet wall and halves a Neumann wall's cell") {
  CHECK(poisson_left_side(line(3, {dirichlet, {9}}, {neumann, {7}}, true), {1, 4, 2}) == Values{0, -5, 18});
  CHECK(poisson_left_side(line(3, {periodic}, {periodic}, true), {1, 4, 2}) == Values{4, -5, 1});
}

TEST_CASE("a coefficient is a harmonic mean between points, and the cell's own at a wall") {
  PoissonGrid grid = line(2, {dirichlet, {1}}, {neumann, {7}});
  grid.coefficient = {2, 6};
  CHECK(relative_error(poisson_left_side(grid, {0, 10}), Values{4 + 30, -30 + 7}) < 1e-15);
}

TEST_CASE("the Poisson stencil is exact for a product of coordinates, with values along every face") {
  const bool on_nodes = GENERATE(false, true);
  const Wall kind = GENERATE(dirichlet, neumann);
  PoissonGrid grid{.sizes = {3, 4, 5}, .spacing = {0.5, 2, 0.25}, .on_nodes = on_nodes};
  const double margin = on_nodes ? 0 : 0.5;
  Values u;
  for (int point = 0; point < 60; ++point) {
    const std::array<int, 3> at{point % 3, point / 3 % 4, point / 12};
    const auto coordinate = [&](int axis) { return 1 + at[axis] * grid.spacing[axis]; };
    u.push_back(coordinate(0) * coordinate(1) * coordinate(2));
    for (int axis = 0; axis < 3; ++axis) {
      for (const int side : {0, 1}) {
        if (at[axis] != side * (grid.sizes[axis] - 1)) continue;
        const double outward_slope = (2 * side - 1) * u.back() / coordinate(axis);
        const double on_wall = u.back() + outward_slope * margin * grid.spacing[axis];
        grid.faces[axis][side].kind = kind;
        grid.faces[axis][side].values.push_back(kind == neumann ? outward_slope : on_wall);
      }
    }
  }
  CHECK(poisson_left_side(grid, u) == Values(60, 0));
  CHECK(poisson_residual(grid, Values(60, 0), u) == 0);
}

TEST_CASE("a node counts half in a mean for each wall that it is on") {
  CHECK(poisson_mean(line(3, {neumann}, {neumann}), {8, 2, 2}) == 4);
  CHECK(poisson_mean(line(3, {neumann}, {dirichlet}, true), {8, 2, 2}) == 3.5);
  CHECK(poisson_mean(line(3, {periodic}, {periodic}, true), {8, 2, 2}) == 4);
  CHECK(poisson_mean({.sizes = {3, 3}, .on_nodes = true}, {16, 0, 0, 0, 0, 0, 0, 0, 0}) == 1);
  CHECK(poisson_mean({.sizes = {1000}}, Values(1000, 0.1)) == 0.1);
}

TEST_CASE("the Poisson residual is relative to the right side with its boundary terms") {
  // The left side is {6, -2} at u, and {2, 0} at zero.
  const PoissonGrid grid = line(2, {neumann, {2}}, {dirichlet});
  CHECK(poisson_residual(grid, {6, -2}, {-5, -1}) == 0);
  CHECK(poisson_residual(grid, {6, 3}, {-5, -1}) == Approx(1));
  CHECK(poisson_residual(grid, {8, -8}, {-5, -1}) == Approx(std::sqrt(40) / 10));
  CHECK(poisson_residual({.sizes = {2}}, {0, 0}, {0, 0}) == 0);
  CHECK(std::isinf(poisson_residual({.sizes = {2}}, {0, 0}, {1, 0})));
  CHECK(std::isnan(poisson_residual({.sizes = {2}}, {1, 1}, {NAN, 0})));
  CHECK(poisson_residual({.sizes = {1}}, {-8e200}, {1e200}) == Approx(0.5));
}

TEST_CASE("the Poisson residual takes out an imbalance only where the problem needs a balance") {
  PoissonGrid grid = line(3, {neumann, {1}}, {neumann, {3}}, GENERATE(false, true));
  const Values u{1, 4, 2};
  const auto residual_with_offset = [&] {
    Values f = poisson_left_side(grid, u);
    for (double& value : f) value += 5;
    return poisson_residual(grid, f, u);
  };
  CHECK(residual_with_offset() < 1e-15);
  grid.shift = 1;
  CHECK(residual_with_offset() > 0.1);
}

TEST_CASE(
    "a Dirichlet node must hold its wall's value, the later axis's in a corner, and its f is not read") {
  PoissonGrid grid{.sizes = {3, 3}, .on_nodes = true};
  grid.faces[0][0].values = {4};
  grid.faces[1][0].values = {8};
  Values f(9, NAN);
  f[4] = 0;
  CHECK(poisson_residual(grid, f, {8, 8, 8, 4, 3, 0, 0, 0, 0}) == 0);
  CHECK(poisson_residual(grid, f, {8, 8, 8, 4, 1.5, 0, 0, 0, 0}) == 0.5);
  CHECK(poisson_residual(grid, f, {8.000001, 8, 8, 4, 3, 0, 0, 0, 0}) == 0);
  CHECK(std::isinf(poisson_residual(grid, f, {4, 8, 8, 4, 3, 0, 0, 0, 0})));
}

TEST_CASE("the Poisson reference refuses arguments that do not fit") {
  CHECK_THROWS_AS(poisson_left_side({.sizes = {3}}, {1, 2}), std::invalid_argument);
  CHECK_THROWS_AS(poisson_left_side({}, {1}), std::invalid_argument);
  CHECK_THROWS_AS(poisson_left_side({.sizes = {1}, .coefficient = {1, 2}}, {1}), std::invalid_argument);
  CHECK_THROWS_AS(poisson_left_side(line(1, {periodic}, {neumann}), {1}), std::invalid_argument);
  CHECK_THROWS_AS(poisson_left_side(line(1, {neumann, {1, 2}}, {neumann}), {1}), std::invalid_argument);
  CHECK_THROWS_AS(poisson_mean({.sizes = {3}}, {1, 2}), std::invalid_argument);
  CHECK_THROWS_AS(poisson_residual({.sizes = {1}}, {1, 2}, {1}), std::invalid_argument);
}

}  // namespace gridkeel::reference

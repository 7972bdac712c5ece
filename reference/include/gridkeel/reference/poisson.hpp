#pragma once

// The discrete equations of div(a grad u) - shift u = f, as docs/poisson.md states them.

#include <array>
#include <cstdint>
#include <vector>

#include "gridkeel/reference/types.hpp"

namespace gridkeel::reference {

enum class Wall : std::uint8_t { dirichlet, neumann, periodic };

struct Face {
  Wall kind = Wall::dirichlet;
  /// Empty for zeros; else one number for all, or shaped as the grid without this axis.
  std::vector<double> values;
};

/// Axis 0 is x.
struct PoissonGrid {
  Sizes sizes;
  /// [axis][low, high].
  std::array<std::array<Face, 2>, 3> faces;
  std::array<double, 3> spacing{1, 1, 1};
  bool on_nodes = false;
  double shift = 0;
  /// Empty for a = 1.
  std::vector<double> coefficient;
};

/// div(a grad u) - shift u, boundary values included. At a node on a Dirichlet wall it gives 0, and its
/// neighbours read u there.
std::vector<double> poisson_left_side(const PoissonGrid& grid, const std::vector<double>& u);

/// A node counts half for each wall that it is on.
double poisson_mean(const PoissonGrid& grid, const std::vector<double>& values);

/// |left side - (f - m)| / |(f - m) - left side of u0| over the points that are not on a Dirichlet wall. u0
/// is zero but for the Dirichlet nodes, which have their wall's value, and m is the imbalance if the problem
/// needs a balance, else 0. It is 0 if both norms are 0, and infinite if a Dirichlet node of u does not hold
/// its wall's value to 1e-6 relative.
double poisson_residual(const PoissonGrid& grid, const std::vector<double>& f, const std::vector<double>& u);

}  // namespace gridkeel::reference

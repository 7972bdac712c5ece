#include "gridkeel/reference/poisson.hpp"

#include <cmath>
#include <limits>
#include <optional>

#include "require.hpp"

namespace gridkeel::reference {
namespace {

using Values = std::vector<double>;

constexpr int low = 0;
constexpr int high = 1;

int rank(const PoissonGrid& grid) { return static_cast<int>(grid.sizes.size()); }

/// The distance in memory between neighbours along an axis. Beyond the last axis, it is the number of points.
std::int64_t stride(const PoissonGrid& grid, int axis) {
  std::int64_t product = 1;
  for (int before = 0; before < axis; ++before) product *= grid.sizes[before];
  return product;
}

std::int64_t point_count(const PoissonGrid& grid) { return stride(grid, rank(grid)); }

void check(const PoissonGrid& grid) {
  if (rank(grid) < 1 || rank(grid) > 3) throw std::invalid_argument("reference: a grid has 1 to 3 axes");
  for (int axis = 0; axis < rank(grid); ++axis) {
    if (grid.sizes[axis] < 1) throw std::invalid_argument("reference: an axis has 1 point or more");
    const auto& faces = grid.faces[axis];
    if ((faces[low].kind == Wall::periodic) != (faces[high].kind == Wall::periodic)) {
      throw std::invalid_argument("reference: an axis is periodic on both faces or on neither");
    }
    for (const Face& face : faces) {
      if (face.values.size() > 1)
        require_size("a face", face.values.size(), point_count(grid) / grid.sizes[axis]);
    }
  }
  if (!grid.coefficient.empty()) require_size("the coefficient", grid.coefficient.size(), point_count(grid));
}

bool is_at_end(const PoissonGrid& grid, std::int64_t point, int axis, int side) {
  return point / stride(grid, axis) % grid.sizes[axis] == (side == low ? 0 : grid.sizes[axis] - 1);
}

bool is_on_wall(const PoissonGrid& grid, std::int64_t point, int axis, int side) {
  return grid.on_nodes && grid.faces[axis][side].kind != Wall::periodic && is_at_end(grid, point, axis, side);
}

double wall_value(const PoissonGrid& grid, std::int64_t point, int axis, int side) {
  const Values& values = grid.faces[axis][side].values;
  if (values.size() <= 1) return values.empty() ? 0 : values[0];
  const std::int64_t below = stride(grid, axis);
  return values[point % below + point / stride(grid, axis + 1) * below];
}

/// What a node on a Dirichlet wall is set to.
std::optional<double> fixed_value(const PoissonGrid& grid, std::int64_t point) {
  std::optional<double> value;
  for (int axis = 0; axis < rank(grid); ++axis) {
    for (const int side : {low, high}) {
      if (is_on_wall(grid, point, axis, side) && grid.faces[axis][side].kind == Wall::dirichlet) {
        value = wall_value(grid, point, axis, side);
      }
    }
  }
  return value;
}

/// The width of a point's cell along an axis, in spacings.
double width(const PoissonGrid& grid, std::int64_t point, int axis) {
  return (is_on_wall(grid, point, axis, low) ? 0.5 : 1) * (is_on_wall(grid, point, axis, high) ? 0.5 : 1);
}

double outward_flux(const PoissonGrid& grid, const Values& u, std::int64_t point, int axis, int side) {
  const auto a = [&](std::int64_t at) { return grid.coefficient.empty() ? 1 : grid.coefficient[at]; };
  const double h = grid.spacing[axis];
  const std::int64_t step = side == low ? -stride(grid, axis) : stride(grid, axis);
  std::int64_t neighbour = point + step;
  if (is_at_end(grid, point, axis, side)) {
    const Wall kind = grid.faces[axis][side].kind;
    if (kind == Wall::neumann) return wall_value(grid, point, axis, side);
    if (kind == Wall::dirichlet) return a(point) * (wall_value(grid, point, axis, side) - u[point]) / (h / 2);
    neighbour -= step * grid.sizes[axis];
  }
  const double harmonic_mean = 2 / (1 / a(point) + 1 / a(neighbour));
  return harmonic_mean * (u[neighbour] - u[point]) / h;
}

bool needs_balance(const PoissonGrid& grid) {
  for (int axis = 0; axis < rank(grid); ++axis) {
    for (const Face& face : grid.faces[axis]) {
      if (face.kind == Wall::dirichlet) return false;
    }
  }
  return grid.shift == 0;
}

double mean_above(const PoissonGrid& grid, const Values& values, double level) {
  double sum = 0;
  double volume = 0;
  for (std::int64_t point = 0; point < point_count(grid); ++point) {
    double weight = 1;
    for (int axis = 0; axis < rank(grid); ++axis) weight *= width(grid, point, axis);
    sum += weight * (values[point] - level);
    volume += weight;
  }
  return sum / volume;
}

}  // namespace

Values poisson_left_side(const PoissonGrid& grid, const Values& u) {
  check(grid);
  require_size("u", u.size(), point_count(grid));
  Values left(u.size(), 0);
  for (std::int64_t point = 0; point < point_count(grid); ++point) {
    if (fixed_value(grid, point)) continue;
    for (int axis = 0; axis < rank(grid); ++axis) {
      const double flux = outward_flux(grid, u, point, axis, low) + outward_flux(grid, u, point, axis, high);
      left[point] += flux / (width(grid, point, axis) * grid.spacing[axis]);
    }
    left[point] -= grid.shift * u[point];
  }
  return left;
}

double poisson_mean(const PoissonGrid& grid, const Values& values) {
  check(grid);
  require_size("values", values.size(), point_count(grid));
  // The second pass takes out the first one's rounding, so that a constant less its mean is zero.
  const double estimate = mean_above(grid, values, 0);
  return estimate + mean_above(grid, values, estimate);
}

double poisson_residual(const PoissonGrid& grid, const Values& f, const Values& u) {
  const Values left = poisson_left_side(grid, u);
  require_size("f", f.size(), u.size());
  Values u0(u.size());
  for (std::int64_t point = 0; point < point_count(grid); ++point)
    u0[point] = fixed_value(grid, point).value_or(0);
  Values right = poisson_left_side(grid, u0);
  for (std::size_t point = 0; point < f.size(); ++point) right[point] = f[point] - right[point];
  const double imbalance = needs_balance(grid) ? poisson_mean(grid, right) : 0;

  double residual_norm = 0;
  double right_norm = 0;
  for (std::int64_t point = 0; point < point_count(grid); ++point) {
    if (!fixed_value(grid, point)) {
      residual_norm = std::hypot(residual_norm, left[point] - (f[point] - imbalance));
      right_norm = std::hypot(right_norm, right[point] - imbalance);
    } else if (!(std::abs(u[point] - u0[point]) <= 1e-6 * std::abs(u0[point]))) {
      return std::numeric_limits<double>::infinity();
    }
  }
  return residual_norm == 0 ? 0 : residual_norm / right_norm;
}

}  // namespace gridkeel::reference

#include "verify/poisson.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "gridkeel/reference/poisson.hpp"
#include "verify/worse.hpp"

namespace gridkeel::apps {
namespace {

using Values = std::vector<double>;

Values copy_of(const HostArray<double>& values) { return {values.begin(), values.end()}; }

reference::Face to_reference(Boundary kind, const HostFace& face) {
  using enum reference::Wall;
  if (kind == Boundary::periodic) return {periodic};
  return {kind == Boundary::dirichlet ? dirichlet : neumann,
          face.values.empty() ? Values{face.constant} : copy_of(face.values)};
}

reference::PoissonGrid to_reference(const PoissonInput& input) {
  const solvers::PoissonProblem& problem = input.problem;
  reference::PoissonGrid grid{.spacing = problem.spacing,
                              .on_nodes = problem.centring == solvers::Centring::node,
                              .shift = problem.shift,
                              .coefficient = copy_of(input.coefficient)};
  for (int axis = 0; axis < problem.shape.rank(); ++axis) {
    grid.sizes.push_back(problem.shape[axis]);
    grid.faces[axis] = {to_reference(problem.boundaries[axis].low, input.faces[axis][0]),
                        to_reference(problem.boundaries[axis].high, input.faces[axis][1])};
  }
  return grid;
}

bool has_mean_zero(const solvers::PoissonProblem& problem) {
  for (int axis = 0; axis < problem.shape.rank(); ++axis) {
    const auto [low, high] = problem.boundaries[axis];
    if (low == Boundary::dirichlet || high == Boundary::dirichlet) return false;
  }
  return problem.shift == 0;
}

/// Whether nothing is left of the right side once its mean is out, as with a constant f.
bool is_all_imbalance(const PoissonInput& input) {
  return has_mean_zero(input.problem) &&
         reference::poisson_residual(to_reference(input), copy_of(input.f), Values(input.f.size(), 0)) == 0;
}

/// The residual for such a problem, relative to its right side before the mean was taken out.
double residual_beside_imbalance(const PoissonInput& input, const HostArray<double>& u) {
  const reference::PoissonGrid grid = to_reference(input);
  const Values left = reference::poisson_left_side(grid, copy_of(u));
  const Values wall_terms = reference::poisson_left_side(grid, Values(u.size(), 0));
  double residual_norm = 0;
  double right_norm = 0;
  for (Index i = 0; i < u.size(); ++i) {
    residual_norm = std::hypot(residual_norm, left[i] - wall_terms[i]);
    right_norm = std::hypot(right_norm, std::hypot(input.f[i], wall_terms[i]));
  }
  return residual_norm == 0 ? 0 : residual_norm / right_norm;
}

double round_up_to_one_digit(double value) {
  const double power = std::pow(10.0, std::floor(std::log10(value)));
  return std::ceil(value / power) * power;
}

/// `share` of each value, with a random sign.
Values noise(const HostArray<double>& values, double share, std::mt19937& random) {
  Values errors = copy_of(values);
  for (double& error : errors) error *= random() % 2 == 0 ? share : -share;
  return errors;
}

/// The residual of u against an f that it solves exactly, but for errors of this relative size in both.
double residual_of_errors(const PoissonInput& input, const HostArray<double>& u, double share) {
  std::mt19937 random;
  reference::PoissonGrid grid = to_reference(input);
  const auto faces = grid.faces;
  for (auto& axis : grid.faces) {
    for (reference::Face& face : axis) face.values.clear();
  }
  Values f = reference::poisson_left_side(grid, noise(u, share, random));
  grid.faces = faces;
  const Values exact = reference::poisson_left_side(grid, copy_of(u));
  const Values errors = noise(input.f, share, random);
  for (std::size_t i = 0; i < f.size(); ++i) f[i] += exact[i] + errors[i];
  return reference::poisson_residual(grid, f, copy_of(u));
}

}  // namespace

double verify_poisson(const PoissonInput& input, const HostArray<double>& u) {
  const reference::PoissonGrid grid = to_reference(input);
  const double residual = is_all_imbalance(input)
                              ? residual_beside_imbalance(input, u)
                              : reference::poisson_residual(grid, copy_of(input.f), copy_of(u));
  if (!has_mean_zero(input.problem)) return residual;
  double largest = 0;
  for (const double value : u) largest = std::max(largest, std::abs(value));
  return largest == 0 ? residual
                      : worse(residual, std::abs(reference::poisson_mean(grid, copy_of(u))) / largest);
}

double poisson_threshold(const PoissonInput& input, const HostArray<double>& u, const PoissonMethod& method) {
  const double share =
      16 * (method.in_float ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon());
  const double rounding = is_all_imbalance(input) ? 0 : residual_of_errors(input, u, share);
  const double excused =
      std::clamp(std::isnan(rounding) ? 0 : rounding, 16 * share, loosest_rounding_threshold);
  return std::max(2 * method.tolerance, round_up_to_one_digit(excused));
}

}  // namespace gridkeel::apps

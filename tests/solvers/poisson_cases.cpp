#include "poisson_cases.hpp"

#include <algorithm>
#include <complex>
#include <numbers>
#include <random>

namespace gridkeel::testing {
namespace {

using solvers::Centring;
using solvers::PoissonProblem;
using Place = std::array<double, 3>;

PoissonCase blank_case(const PoissonProblem& problem) {
  PoissonCase made{.problem = problem, .f = std::vector<double>(problem.shape.count())};
  made.grid = {
      .spacing = problem.spacing, .on_nodes = problem.centring == Centring::node, .shift = problem.shift};
  const auto wall = [](Boundary kind) {
    if (kind == Boundary::periodic) return reference::Wall::periodic;
    return kind == Boundary::dirichlet ? reference::Wall::dirichlet : reference::Wall::neumann;
  };
  for (int axis = 0; axis < problem.shape.rank(); ++axis) {
    made.grid.sizes.push_back(problem.shape[axis]);
    made.grid.faces[axis] = {{{wall(problem.boundaries[axis].low)}, {wall(problem.boundaries[axis].high)}}};
  }
  return made;
}

bool is_periodic(const PoissonProblem& problem, int axis) {
  return problem.boundaries[axis].low == Boundary::periodic;
}

/// u = exp(sum of sin(k x + 1 + axis) / 2) and a = exp(sum of sin(k x + 2) / 2), periodic where the box is.
struct Manufactured {
  int rank;
  Place wavenumber;
  double contrast;

  double exponent(const Place& at, bool of_a) const {
    double sum = 0;
    for (int axis = 0; axis < rank; ++axis) sum += derivative(at, axis, 0, of_a);
    return sum;
  }
  double derivative(const Place& at, int axis, int order, bool of_a) const {
    const double k = wavenumber[axis];
    const double angle = k * at[axis] + (of_a ? 2 : 1 + axis) + order * std::numbers::pi / 2;
    return (of_a ? contrast : 1) * std::pow(k, order) * std::sin(angle) / 2;
  }
  double u(const Place& at) const { return std::exp(exponent(at, false)); }
  double a(const Place& at) const { return std::exp(exponent(at, true)); }
  double flux(const Place& at, int axis) const { return a(at) * u(at) * derivative(at, axis, 1, false); }
  double divergence(const Place& at) const {
    double sum = 0;
    for (int axis = 0; axis < rank; ++axis) {
      const double slope = derivative(at, axis, 1, false);
      sum += derivative(at, axis, 2, false) + slope * (slope + derivative(at, axis, 1, true));
    }
    return a(at) * u(at) * sum;
  }
};

}  // namespace

const std::vector<AxisBoundaries>& every_axis_kind() {
  using enum Boundary;
  static const std::vector<AxisBoundaries> kinds{{periodic, periodic},
                                                 {neumann, neumann},
                                                 {dirichlet, dirichlet},
                                                 {dirichlet, neumann},
                                                 {neumann, dirichlet}};
  return kinds;
}

Boundaries boundaries_numbered(int number) {
  const auto& kinds = every_axis_kind();
  return {kinds[number % 5], kinds[number / 5 % 5], kinds[number / 25 % 5]};
}

std::string describe(const PoissonProblem& problem) {
  std::string text = to_string(problem.shape) + (problem.centring == Centring::node ? " nodes" : " cells");
  for (int axis = 0; axis < problem.shape.rank(); ++axis) {
    const auto [low, high] = problem.boundaries[axis];
    text += {' ', "DNP"[static_cast<int>(low)], "DNP"[static_cast<int>(high)]};
  }
  return text + ", shift " + std::to_string(problem.shift);
}

PoissonCase random_case(const PoissonProblem& problem, bool with_values) {
  PoissonCase made = blank_case(problem);
  std::mt19937 random(problem.shape.count());
  std::normal_distribution<float> normal;
  for (double& value : made.f) value = normal(random);
  for (int axis = 0; axis < problem.shape.rank(); ++axis) {
    if (!with_values || is_periodic(problem, axis)) continue;
    for (reference::Face& face : made.grid.faces[axis]) {
      face.values.resize(problem.shape.count() / problem.shape[axis]);
      for (double& value : face.values) value = normal(random);
    }
  }
  return made;
}

PoissonCase manufactured_case(PoissonProblem problem, bool with_coefficient) {
  const GridShape& shape = problem.shape;
  const bool on_nodes = problem.centring == Centring::node;
  const Place sides{1, 0.8, 1.3};
  Manufactured known{shape.rank(), {}, with_coefficient ? 1.0 : 0.0};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool periodic = is_periodic(problem, axis);
    problem.spacing[axis] = sides[axis] / static_cast<double>(shape[axis] - (on_nodes && !periodic ? 1 : 0));
    known.wavenumber[axis] = periodic ? 2 * std::numbers::pi / sides[axis] : 2.5;
  }
  PoissonCase made = blank_case(problem);
  for (Index i = 0; i < shape.count(); ++i) {
    const Index index[3] = {i % shape.x(), i / shape.x() % shape.y(), i / shape.x() / shape.y()};
    Place at{};
    for (int axis = 0; axis < 3; ++axis)
      at[axis] = (static_cast<double>(index[axis]) + (on_nodes ? 0 : 0.5)) * problem.spacing[axis];
    made.exact.push_back(known.u(at));
    made.f[i] = known.divergence(at) - problem.shift * known.u(at);
    if (with_coefficient) made.grid.coefficient.push_back(known.a(at));
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (index[axis] != 0 || is_periodic(problem, axis)) continue;
      for (const int side : {0, 1}) {
        reference::Face& face = made.grid.faces[axis][side];
        Place wall = at;
        wall[axis] = side * sides[axis];
        face.values.push_back(face.kind == reference::Wall::dirichlet
                                  ? known.u(wall)
                                  : (2 * side - 1) * known.flux(wall, axis));
      }
    }
  }
  return made;
}

double largest_error(const PoissonCase& known, const std::vector<double>& u) {
  const auto has_dirichlet = [](const auto& faces) {
    return faces[0].kind == reference::Wall::dirichlet || faces[1].kind == reference::Wall::dirichlet;
  };
  const auto faces = known.grid.faces.begin();
  const bool fixed =
      known.grid.shift != 0 || std::any_of(faces, faces + known.problem.shape.rank(), has_dirichlet);
  const double mean = fixed ? 0 : reference::poisson_mean(known.grid, known.exact);
  double largest = 0;
  for (std::size_t i = 0; i < u.size(); ++i) {
    const double error = std::abs(u[i] - (known.exact[i] - mean));
    if (std::isnan(error)) return error;
    largest = std::max(largest, error);
  }
  return largest;
}

}  // namespace gridkeel::testing

#include "verify/poisson.hpp"

#include <cmath>

#include "checks/check.hpp"
#include "verify/worse.hpp"

namespace gridkeel::apps {
namespace {

/// Between -1 and 1.
std::vector<double> random_reals(Index count, Random& random) {
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<double> values(count);
  for (double& value : values) value = uniform(random);
  return values;
}

PoissonInput random_input(const solvers::PoissonProblem& problem, bool with_coefficient, Random& random) {
  const GridShape& shape = problem.shape;
  PoissonInput input{.problem = problem, .f = random_reals(shape.count(), random)};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (problem.boundaries[axis].low == Boundary::periodic) continue;
    for (HostFace& face : input.faces[axis]) face.values = random_reals(shape.count() / shape[axis], random);
  }
  if (!with_coefficient) return input;
  std::vector<double> coefficient = random_reals(shape.count(), random);
  for (double& value : coefficient) value = std::exp(value);
  input.coefficient = std::move(coefficient);
  return input;
}

/// Between them the problems have every rank, kind of axis and centring, a shift, and a need for balance.
double worst_residual(const PoissonMethod& method, const Device& device, Random& random) {
  using enum Boundary;
  const std::vector<solvers::PoissonProblem> problems{
      {.shape = GridShape(61), .shift = 0.5},
      {.shape = {48, 37},
       .boundaries = {{{periodic, periodic}, {neumann, neumann}}},
       .spacing = {0.5, 0.75, 1}},
      {.shape = {17, 12, 10},
       .boundaries = {{{neumann, dirichlet}, {dirichlet, neumann}, {dirichlet, dirichlet}}},
       .spacing = {1, 1.25, 0.75}}};
  double worst = 0;
  for (solvers::PoissonProblem problem : problems) {
    for (const auto centring : {solvers::Centring::cell, solvers::Centring::node}) {
      problem.centring = centring;
      const PoissonInput input = random_input(problem, method.multigrid, random);
      worst = worse(worst, verify_poisson(input, solve_poisson(device, input, method).u));
    }
  }
  return worst;
}

Check poisson_check(const std::string& name, double threshold, const PoissonMethod& method) {
  return {name, threshold,
          [method](const Device& device, Random& random) { return worst_residual(method, device, random); }};
}

}  // namespace

std::vector<Check> poisson_checks() {
  return {poisson_check("solvers.poisson.float", 1e-4, {.in_float = true}),
          poisson_check("solvers.poisson.double", 1e-12, {}),
          poisson_check("solvers.multigrid.float", 2e-4,
                        {.multigrid = true, .in_float = true, .tolerance = 1e-4}),
          poisson_check("solvers.multigrid.double", 2e-11, {.multigrid = true, .tolerance = 1e-11})};
}

}  // namespace gridkeel::apps

#pragma once

// A Poisson problem in host memory, and its trip through a device.

#include <array>
#include <functional>
#include <vector>

#include "gridkeel/core/host_array.hpp"
#include "gridkeel/solvers/multigrid.hpp"

namespace gridkeel::apps {

/// A constant, or else values.
struct HostFace {
  double constant = 0;
  HostArray<double> values;
};

/// Axis 0 is x, as in the library.
struct PoissonInput {
  solvers::PoissonProblem problem;
  HostArray<double> f;
  /// These two may be empty.
  HostArray<double> coefficient, guess;
  /// [axis][low, high].
  std::array<std::array<HostFace, 2>, 3> faces;
};

struct PoissonMethod {
  bool multigrid = false;
  bool in_float = false;
  /// 0 for the direct method, which is exact to rounding.
  double tolerance = 0;
  Index iterations = 200;
};

struct PoissonSolution {
  HostArray<double> u;
  /// The direct method has no iterations, and has converged unless a number overflowed.
  solvers::MultigridReport report;
};

using OnIteration = std::function<bool(const solvers::Progress&)>;

PoissonSolution solve_poisson(const Device& device, const PoissonInput& input, const PoissonMethod& method,
                              const OnIteration& on_iteration = {});

}  // namespace gridkeel::apps

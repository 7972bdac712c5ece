#pragma once

#include <string>
#include <vector>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/reference/poisson.hpp"
#include "gridkeel/solvers/poisson.hpp"
#include "support/devices.hpp"

namespace gridkeel::testing {

/// The five ways in which an axis can end.
const std::vector<AxisBoundaries>& every_axis_kind();
/// The digits of `number` in base 5 choose among those, x first.
Boundaries boundaries_numbered(int number);

std::string describe(const solvers::PoissonProblem& problem);

/// A problem as the library and the reference each take it. Its numbers are exact in float.
struct PoissonCase {
  solvers::PoissonProblem problem;
  reference::PoissonGrid grid;
  std::vector<double> f;
  /// The continuous solution at the points, if it is known.
  std::vector<double> exact;
};

/// Random f and, if asked for, random values on every wall.
PoissonCase random_case(const solvers::PoissonProblem& problem, bool with_values = true);

/// A smooth solution on a box of side about 1, with a smooth coefficient if asked for. Sets the spacing.
PoissonCase manufactured_case(solvers::PoissonProblem problem, bool with_coefficient);

/// The largest error of u, up to a constant if the problem leaves one free.
double largest_error(const PoissonCase& known, const std::vector<double>& u);

/// A case's arrays on a device.
template <class T>
struct DeviceCase {
  DeviceCase(const Device& device, const PoissonCase& host)
      : f(narrowed(device, host.f)),
        u(zeros<T>(device, f.size())),
        coefficient(narrowed(device, host.grid.coefficient)) {
    for (int axis = 0; axis < 3; ++axis) {
      values[axis].low.values = faces.emplace_back(narrowed(device, host.grid.faces[axis][0].values));
      values[axis].high.values = faces.emplace_back(narrowed(device, host.grid.faces[axis][1].values));
    }
  }

  static Buffer<T> narrowed(const Device& device, const std::vector<double>& numbers) {
    return upload(device, std::vector<T>(numbers.begin(), numbers.end()));
  }

  std::vector<double> solution() const {
    const std::vector<T> numbers = download(u);
    return {numbers.begin(), numbers.end()};
  }

  Buffer<T> f, u, coefficient;
  std::vector<Buffer<T>> faces;
  BoundaryValues<T> values;
};

}  // namespace gridkeel::testing

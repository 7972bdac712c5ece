#pragma once

// Standard functions to minimise, with exact gradients, in float or double and of any size. Each has the
// least value 0.

#include <string_view>
#include <vector>

#include "gridkeel/core/objective.hpp"
#include "gridkeel/solvers/bounds.hpp"

namespace gridkeel::solvers {

template <class T>
struct TestFunction {
  /// For the device and the size that it was made for.
  Objective<T> objective;
  /// The customary start. Functions with many minima have none, and get a fixed point of their box.
  Buffer<T> start;
  /// The customary box, as two numbers.
  Bounds<T> bounds;
};

/// ackley, griewank, powell, rastrigin, rosenbrock, sphere.
std::vector<std::string_view> test_function_names();

/// Throws InvalidArgument for an unknown name, or a size that does not suit it: the extended Rosenbrock
/// function takes its unknowns in pairs, and Powell's in fours.
template <class T>
TestFunction<T> test_function(const Device& device, std::string_view name, Index unknowns);

}  // namespace gridkeel::solvers

#pragma once

#include <functional>
#include <variant>

#include "optimize/descent.hpp"

namespace gridkeel::solvers {

/// f(x + step d) and its derivative by the step.
struct LinePoint {
  double step = 0;
  double value = 0;
  double slope = 0;
};

struct LineLimits {
  double max_step;
  /// Values this close cannot be told apart, and the slopes decide.
  double noise;
  Index evaluations;
};

/// Looks for a step that meets the strong Wolfe conditions, given the point at step 0, whose slope is
/// negative, and a first trial. It settles for a fall in f at max_step, or when its trials run out. The point
/// that it returns is the last one evaluated.
std::variant<LinePoint, SearchFailure> search_line(const LinePoint& origin, const LinePoint& first,
                                                   const LineLimits& limits,
                                                   const std::function<LinePoint(double)>& evaluate);

}  // namespace gridkeel::solvers

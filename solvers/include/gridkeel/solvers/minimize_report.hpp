#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>

#include "gridkeel/core/types.hpp"

namespace gridkeel::solvers {

enum class MinimizeStatus : std::uint8_t {
  converged,           ///< The gradient meets the tolerance.
  stalled,             ///< f falls by less than the value tolerance, or than rounding lets it show.
  line_search_failed,  ///< f does not fall as its gradient promises: the gradient is wrong, or f is rough.
  not_finite,          ///< f or its gradient is NaN or infinite at the start, or at every step from x.
  iteration_limit,     ///< Every allowed iteration was used.
  evaluation_limit,    ///< Every allowed call of the objective was used.
  stopped,             ///< The caller's callback asked to stop.
};

/// The enumerator's name.
std::string_view to_string(MinimizeStatus status);

/// Where a minimisation stands after an iteration. The fields are those of MinimizeReport.
struct MinimizeProgress {
  Index iteration = 0;
  Index evaluations = 0;
  double value = 0;
  double gradient_norm = 0;
};

/// How a minimisation ended. Not converging is no error, so look.
struct [[nodiscard]] MinimizeReport {
  MinimizeStatus status = MinimizeStatus::iteration_limit;
  Index iterations = 0;
  /// Calls of the objective.
  Index evaluations = 0;
  /// f at the x that is returned.
  double value = 0;
  /// The largest magnitude in the gradient there, leaving out variables that it presses against a bound.
  double gradient_norm = 0;

  bool converged() const { return status == MinimizeStatus::converged; }
};

std::ostream& operator<<(std::ostream& stream, const MinimizeReport& report);

}  // namespace gridkeel::solvers

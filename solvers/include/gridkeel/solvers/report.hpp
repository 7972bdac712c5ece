#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <vector>

#include "gridkeel/core/types.hpp"

namespace gridkeel::solvers {

enum class Status : std::uint8_t {
  converged,        ///< The recomputed residual meets the tolerance.
  iteration_limit,  ///< Every allowed iteration was used.
  stagnated,        ///< Rounding keeps the residual above the tolerance.
  indefinite,       ///< The operator or the preconditioner is not positive definite.
  not_finite,       ///< A NaN or an infinity was given or arose.
  stopped,          ///< The caller's callback asked to stop.
};

/// The enumerator's name.
std::string_view to_string(Status status);

/// How a solve ended. Not converging is no error, so look.
struct [[nodiscard]] Report {
  Status status = Status::iteration_limit;
  Index iterations = 0;
  /// |b - A x| / |b|, recomputed from the x that is returned.
  double residual = 0;
  /// If it was asked for: the relative residual at the start, then its estimate after each iteration.
  std::vector<double> history;

  bool converged() const { return status == Status::converged; }
};

std::ostream& operator<<(std::ostream& stream, const Report& report);

}  // namespace gridkeel::solvers

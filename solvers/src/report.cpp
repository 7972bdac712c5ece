#include "gridkeel/solvers/report.hpp"

#include <ostream>

namespace gridkeel::solvers {

std::string_view to_string(Status status) {
  switch (status) {
    case Status::converged:
      return "converged";
    case Status::iteration_limit:
      return "iteration_limit";
    case Status::stagnated:
      return "stagnated";
    case Status::indefinite:
      return "indefinite";
    case Status::not_finite:
      return "not_finite";
    case Status::stopped:
      return "stopped";
  }
  return "unknown";
}

std::ostream& operator<<(std::ostream& stream, const Report& report) {
  return stream << to_string(report.status) << " after " << report.iterations
                << " iterations, with relative residual " << report.residual;
}

}  // namespace gridkeel::solvers

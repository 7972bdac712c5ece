#include "gridkeel/solvers/minimize_report.hpp"

#include <ostream>

namespace gridkeel::solvers {

std::string_view to_string(MinimizeStatus status) {
  switch (status) {
    case MinimizeStatus::converged:
      return "converged";
    case MinimizeStatus::stalled:
      return "stalled";
    case MinimizeStatus::line_search_failed:
      return "line_search_failed";
    case MinimizeStatus::not_finite:
      return "not_finite";
    case MinimizeStatus::iteration_limit:
      return "iteration_limit";
    case MinimizeStatus::evaluation_limit:
      return "evaluation_limit";
    case MinimizeStatus::stopped:
      return "stopped";
  }
  return "unknown";
}

std::ostream& operator<<(std::ostream& stream, const MinimizeReport& report) {
  return stream << to_string(report.status) << " after " << report.iterations << " iterations and "
                << report.evaluations << " evaluations, with value " << report.value << " and gradient norm "
                << report.gradient_norm;
}

}  // namespace gridkeel::solvers

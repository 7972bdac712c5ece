#include "optimize/refusals.hpp"

#include <fmt/core.h>

#include <cmath>

#include "gridkeel/core/error.hpp"

namespace gridkeel::solvers {

void refuse_bounds(std::string_view caller, Index variable, double lower, double upper) {
  throw InvalidArgument(fmt::format(
      "{}: variable {} has the lower bound {} and the upper bound {}, with no number between them", caller,
      variable, lower, upper));
}

void refuse_start(std::string_view caller, Index variable, double value, std::string_view demand) {
  throw InvalidArgument(fmt::format("{}: x[{}] is {}, but must be {}", caller, variable, value, demand));
}

void require_objective(std::string_view caller, bool present) {
  if (!present) throw InvalidArgument(fmt::format("{}: the objective is an empty function", caller));
}

void require_at_least(std::string_view caller, std::string_view option, double value, double least) {
  if (value >= least) return;
  throw InvalidArgument(fmt::format("{}: {} is {}, but must be at least {}", caller, option, value, least));
}

void require_positive(std::string_view caller, std::string_view option, double value) {
  if (value > 0 && std::isfinite(value)) return;
  throw InvalidArgument(fmt::format("{}: {} is {}, but must be positive and finite", caller, option, value));
}

}  // namespace gridkeel::solvers

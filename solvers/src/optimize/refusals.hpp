#pragma once

// The optimisers' complaints about their arguments. Each is an InvalidArgument that names the caller.

#include <string_view>

#include "gridkeel/core/types.hpp"

namespace gridkeel::solvers {

[[noreturn]] void refuse_bounds(std::string_view caller, Index variable, double lower, double upper);
[[noreturn]] void refuse_start(std::string_view caller, Index variable, double value,
                               std::string_view demand);

void require_objective(std::string_view caller, bool present);
void require_at_least(std::string_view caller, std::string_view option, double value, double least);
void require_positive(std::string_view caller, std::string_view option, double value);

}  // namespace gridkeel::solvers

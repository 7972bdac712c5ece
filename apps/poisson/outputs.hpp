#pragma once

// The arrays and pictures that poisson_solve writes.

#include <string>
#include <vector>

#include "poisson/options.hpp"

namespace gridkeel::apps {

/// Those of -o, or the defaults. Fails now, before the work, if one does not suit the grid or cannot be
/// written.
std::vector<std::string> choose_outputs(const PoissonOptions& options, const GridShape& shape);

/// For a PNG, a note says what its colours mean.
void write_solution(const std::string& output, const PoissonOptions& options,
                    const solvers::PoissonProblem& problem, const HostArray<double>& u, Console& console);

}  // namespace gridkeel::apps

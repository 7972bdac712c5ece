#pragma once

// How a minimisation is told, in words and as a picture.

#include <string>
#include <vector>

#include "gridkeel/solvers/minimize_report.hpp"
#include "plot/line_plot.hpp"

namespace gridkeel::apps {

/// "converged after 35 iterations and 44 evaluations".
std::string describe(const solvers::MinimizeReport& report);

/// Why it did not converge, and what to try.
std::string advice(const solvers::MinimizeReport& report, double tolerance, bool in_double);

/// "x = 1, 2.5", or the first few of many.
std::string describe_position(const std::vector<double>& x);

/// The largest slope, and f above its last value, at each iteration.
LinePlot descent_plot(const std::string& title, const std::vector<solvers::MinimizeProgress>& steps,
                      const solvers::MinimizeReport& report, double tolerance);

}  // namespace gridkeel::apps

#pragma once

#include <string>
#include <vector>

#include "gridkeel/solvers/report.hpp"
#include "plot/line_plot.hpp"

namespace gridkeel::apps {

struct NamedReport {
  /// Empty when there is one solve.
  std::string name;
  solvers::Report report;
};

/// "load 2: converged after 77 iterations, residual 8.1e-09".
std::string describe(const NamedReport& solve);

/// The histories on a log axis. Of many solves, it shows those that failed or took longest.
LinePlot convergence_plot(const std::string& title, const std::string& method,
                          const std::vector<NamedReport>& solves, double tolerance);

}  // namespace gridkeel::apps

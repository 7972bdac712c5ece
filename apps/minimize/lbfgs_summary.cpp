#include "minimize/lbfgs_summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/console.hpp"

namespace gridkeel::apps {

std::string describe(const solvers::MinimizeReport& report) {
  return fmt::format("{} after {} and {}", solvers::to_string(report.status),
                     counted(report.iterations, "iteration"), counted(report.evaluations, "evaluation"));
}

std::string advice(const solvers::MinimizeReport& report, double tolerance, bool in_double) {
  using Status = solvers::MinimizeStatus;
  const std::string slope = fmt::format("a slope of {:.1e}, above {:g}", report.gradient_norm, tolerance);
  switch (report.status) {
    case Status::stalled:
      return fmt::format("f stopped falling at {}; raise --tolerance, {}", slope,
                         in_double ? "or scale the problem" : "or use --precision double");
    case Status::line_search_failed:
      return "f does not change as its gradient promises; try --check-gradient";
    case Status::not_finite:
      return "f or its gradient is not a finite number; try another --start, or --bounds";
    case Status::iteration_limit:
      return fmt::format("the last iteration left {}; raise --iterations, or go on with --start", slope);
    case Status::evaluation_limit:
      return fmt::format("the last evaluation left {}; raise --evaluations, or go on with --start", slope);
    case Status::converged:
    case Status::stopped:
      break;
  }
  return "it ended at " + slope;
}

std::string describe_position(const std::vector<double>& x) {
  constexpr std::size_t most_shown = 10;
  std::string text = "x =";
  for (std::size_t j = 0; j < std::min(x.size(), most_shown); ++j) {
    text += fmt::format("{} {:.7g}", j == 0 ? "" : ",", x[j]);
  }
  return x.size() > most_shown ? fmt::format("{} and {} more", text, x.size() - most_shown) : text;
}

LinePlot descent_plot(const std::string& title, const std::vector<solvers::MinimizeProgress>& steps,
                      const solvers::MinimizeReport& report, double tolerance) {
  Curve slope{.label = "largest slope",
              .mark = Point{static_cast<double>(report.iterations), report.gradient_norm}};
  Curve excess{.label = fmt::format("f above its last value, {:.7g}", report.value)};
  for (const solvers::MinimizeProgress& step : steps) {
    const auto iteration = static_cast<double>(step.iteration);
    slope.points.push_back({iteration, step.gradient_norm});
    if (step.value > report.value) excess.points.push_back({iteration, step.value - report.value});
  }
  LinePlot plot{.title = title,
                .subtitle = "L-BFGS: " + describe(report),
                .x_label = "iteration",
                .y_label = "size",
                .x_scale = Scale::count,
                .y_scale = Scale::log,
                .curves = {std::move(slope), std::move(excess)},
                .mark_label = "at the end"};
  if (tolerance > 0) plot.levels.push_back({fmt::format("tolerance {:g}", tolerance), tolerance});
  return plot;
}

}  // namespace gridkeel::apps

#include "sparse/convergence_plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/console.hpp"

namespace gridkeel::apps {
namespace {

std::vector<std::size_t> hardest(const std::vector<NamedReport>& solves, std::size_t count) {
  const auto trouble = [&](std::size_t i) {
    return std::pair(!solves[i].report.converged(), solves[i].report.iterations);
  };
  std::vector<std::size_t> chosen(solves.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::stable_sort(chosen.begin(), chosen.end(), [&](auto a, auto b) { return trouble(a) > trouble(b); });
  chosen.resize(std::min(count, chosen.size()));
  std::sort(chosen.begin(), chosen.end());
  return chosen;
}

}  // namespace

std::string describe(const NamedReport& solve) {
  const solvers::Report& report = solve.report;
  return fmt::format("{}{} after {}, residual {:.1e}", solve.name.empty() ? "" : solve.name + ": ",
                     solvers::to_string(report.status), counted(report.iterations, "iteration"),
                     report.residual);
}

LinePlot convergence_plot(const std::string& title, const std::string& method,
                          const std::vector<NamedReport>& solves, double tolerance) {
  LinePlot plot{.title = title,
                .subtitle = method,
                .x_label = "iteration",
                .y_label = "estimate of |b - Ax| / |b|",
                .x_scale = Scale::count,
                .y_scale = Scale::log,
                .mark_label = "true residual at the end"};
  if (tolerance > 0) plot.levels.push_back({fmt::format("tolerance {:g}", tolerance), tolerance});
  if (solves.size() > LinePlot::colours) {
    plot.subtitle += fmt::format("; the hardest {} of {} solves", LinePlot::colours, solves.size());
  }
  for (const std::size_t i : hardest(solves, LinePlot::colours)) {
    const solvers::Report& report = solves[i].report;
    Curve curve{.label = describe(solves[i]),
                .mark = Point{static_cast<double>(report.iterations), report.residual}};
    for (const double residual : report.history) {
      curve.points.push_back({static_cast<double>(curve.points.size()), residual});
    }
    plot.curves.push_back(std::move(curve));
  }
  return plot;
}

}  // namespace gridkeel::apps

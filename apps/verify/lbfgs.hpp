#pragma once

#include <limits>

#include "gridkeel/reference/lbfgs.hpp"
#include "gridkeel/solvers/lbfgs.hpp"

namespace gridkeel::apps {

/// The largest relative error of a search direction in so many iterations, against the textbook's; infinite
/// if they end early. Without bounds, `lower` and `upper` are empty.
template <class T>
double lbfgs_direction_error(const Device& device, const Objective<T>& objective, const std::vector<T>& start,
                             const std::vector<T>& lower, const std::vector<T>& upper, int history,
                             Index iterations) {
  const auto widen = [](const std::vector<T>& values) {
    return reference::Reals(values.begin(), values.end());
  };
  reference::LbfgsAudit audit(history, widen(lower), widen(upper));
  const auto audited = [&](const Device& on, Span<const T> x, Span<T> gradient) {
    const double value = objective(on, x, gradient);
    audit.evaluated(widen(download(on, x)), widen(download(on, gradient)));
    return value;
  };
  const auto accepted = [&](const solvers::MinimizeProgress&) {
    audit.accepted();
    return true;
  };
  const Buffer<T> lowers = upload(device, lower);
  const Buffer<T> uppers = upload(device, upper);
  const auto report = solvers::lbfgs_b(
      device, audited, upload(device, start),
      lower.empty() ? solvers::Bounds<T>{} : solvers::Bounds<T>{lowers, uppers},
      {.history = history, .gradient_tolerance = 0, .max_iterations = iterations, .on_iteration = accepted});
  return report.iterations == iterations ? audit.error() : std::numeric_limits<double>::infinity();
}

}  // namespace gridkeel::apps

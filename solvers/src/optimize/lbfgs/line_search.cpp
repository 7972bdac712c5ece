// Bracketing and zoom (Nocedal and Wright, section 3.5). Where rounding hides the change in f, the test of
// its fall is waived, as in the approximate Wolfe conditions of Hager and Zhang (2005).

#include "optimize/lbfgs/line_search.hpp"

#include <algorithm>
#include <cmath>

namespace gridkeel::solvers {
namespace {

constexpr double sufficient_fall = 1e-4;
constexpr double sufficient_flattening = 0.9;
constexpr double growth = 4;
/// A trial keeps this share of the bracket between itself and either end.
constexpr double margin = 0.1;
/// A bracket narrower than this share of the step is closed.
constexpr double narrowest = 1e-6;
constexpr Index most_trials = 50;

bool is_finite(const LinePoint& point) { return std::isfinite(point.value) && std::isfinite(point.slope); }

/// Where to try next, as a share of the way from the best point to the bracket's other end.
double next_share(const LinePoint& best, const LinePoint& other, double noise) {
  if (!is_finite(other)) return best.step == 0 ? margin : 0.5;
  const double width = other.step - best.step;
  double share = best.slope / (best.slope - other.slope);
  if (std::abs(other.value - best.value) > noise) {
    // The minimum of the cubic through both values and slopes, scaled so that no square overflows.
    const double bend = 3 * (best.value - other.value) / width + best.slope + other.slope;
    const double scale = std::max({std::abs(bend), std::abs(best.slope), std::abs(other.slope)});
    const double radicand = (bend / scale) * (bend / scale) - (best.slope / scale) * (other.slope / scale);
    const double root = std::copysign(scale * std::sqrt(radicand), width);
    share = 1 - (other.slope + root - bend) / (other.slope - best.slope + 2 * root);
  }
  return std::isfinite(share) ? std::clamp(share, margin, 1 - margin) : 0.5;
}

}  // namespace

std::variant<LinePoint, SearchFailure> search_line(const LinePoint& origin, const LinePoint& first,
                                                   const LineLimits& limits,
                                                   const std::function<LinePoint(double)>& evaluate) {
  LinePoint best = origin;
  std::optional<LinePoint> other;
  SearchFailure failure;
  const auto improves = [&](const LinePoint& point) {
    if (!is_finite(point)) return false;
    const bool falls = point.value <= origin.value + sufficient_fall * point.step * origin.slope;
    return (falls && point.value < best.value) ||
           (std::abs(point.value - best.value) <= limits.noise && point.value <= origin.value + limits.noise);
  };

  LinePoint trial = first;
  Index evaluations = 0;
  while (true) {
    if (improves(trial)) {
      if (std::abs(trial.slope) <= -sufficient_flattening * origin.slope) return trial;
      if (trial.step == limits.max_step && trial.slope < 0) return trial;
      if (trial.slope * (other ? other->step - best.step : 1) >= 0) other = best;
      best = trial;
    } else {
      other = trial;
      // Beyond a rising slope lies another valley, of which the slope at the origin promised nothing.
      const double promise = -trial.step * std::max(origin.slope, trial.slope);
      failure.broken_promise =
          is_finite(trial) && promise > 0 ? std::max(failure.broken_promise, promise) : 0;
    }
    if (evaluations == std::min(most_trials, limits.evaluations)) break;
    if (other && std::abs(other->step - best.step) <= narrowest * best.step) break;
    trial = evaluate(other ? best.step + (other->step - best.step) * next_share(best, *other, limits.noise)
                           : std::min(growth * best.step, limits.max_step));
    ++evaluations;
  }

  if (best.value < origin.value - limits.noise) {
    if (best.step == trial.step) return trial;
    if (evaluations < limits.evaluations) {
      trial = evaluate(best.step);
      if (is_finite(trial)) return trial;
    }
  }
  failure.blocked = other && !is_finite(*other);
  return failure;
}

}  // namespace gridkeel::solvers

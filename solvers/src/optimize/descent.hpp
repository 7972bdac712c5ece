#pragma once

// What every descent method shares: the current and the trial point, the counts, and the rules for stopping.

#include <functional>
#include <optional>
#include <string_view>
#include <type_traits>

#include "gridkeel/core/objective.hpp"
#include "gridkeel/solvers/minimize_report.hpp"
#include "optimize/box.hpp"

namespace gridkeel::solvers {

struct StoppingRules {
  double gradient_tolerance;
  double value_tolerance;
  Index max_iterations;
  Index max_evaluations;
  std::function<bool(const MinimizeProgress&)> on_iteration;
};

template <class T, class Options>
StoppingRules stopping_rules(const Options& options) {
  return {options.gradient_tolerance.value_or(std::is_same_v<T, float> ? 1e-3 : 1e-6),
          options.value_tolerance, options.max_iterations,
          options.max_evaluations.value_or(std::numeric_limits<Index>::max()), options.on_iteration};
}

/// Why a search along one path found no better point.
struct SearchFailure {
  /// The largest fall in f that the slopes promised for a step where f did not fall.
  double broken_promise = 0;
  /// Whether the search ended against a value or a gradient that is not finite.
  bool blocked = false;
};

/// The slope along a move, at its two ends.
struct Slopes {
  double before = 0;
  double after = 0;

  GK_HD Slopes operator+(const Slopes& other) const { return {before + other.before, after + other.after}; }
};

/// Holds three vectors. The caller's x is the fourth, and takes turns as the current and the trial point.
template <class T>
class Descent {
 public:
  /// Throws InvalidArgument for rules that make no sense. `box` is where f may be evaluated, if that is one.
  Descent(Totals& totals, const Objective<T>& objective, Span<T> x, std::optional<Box<T>> box,
          StoppingRules rules, std::string_view caller);

  Span<const T> x() const { return x_; }
  Span<const T> gradient() const { return gradient_; }
  /// Both are free to use between searches.
  Span<T> trial_x() const { return trial_x_; }
  Span<T> trial_gradient() const { return trial_gradient_; }

  double value() const { return report_.value; }
  /// Changes in f up to this size may be rounding error.
  double value_noise() const;
  Index evaluations_left() const { return rules_.max_evaluations - report_.evaluations; }

  /// Returns f at trial_x(), and fills trial_gradient().
  double evaluate_trial();
  /// Of the move from x to the trial point, with `level` taken off each entry of the gradients.
  Slopes slopes_to_trial(double level = 0);
  /// Makes the trial point the current one.
  void accept_trial(double value, double gradient_norm);
  MinimizeStatus diagnose(const SearchFailure& failure);

  /// Evaluates the start, whose gradient `measure` sizes up, and then calls `iterate` until a rule says to
  /// stop. That accepts a trial and returns nothing, or returns why it cannot.
  MinimizeReport run(const std::function<double()>& measure,
                     const std::function<std::optional<MinimizeStatus>()>& iterate);

 private:
  MinimizeStatus iterate_to_end(const std::function<std::optional<MinimizeStatus>()>& iterate);
  /// A generous bound on the error in f at x.
  double rounding_error();
  bool gradient_contradicts_values(double previous_value);
  bool fails_random_probe();
  void hand_back();

  Totals& totals_;
  const Objective<T>& objective_;
  std::optional<Box<T>> box_;
  StoppingRules rules_;
  Span<T> result_;
  Buffer<T> spare_x_, first_gradient_, second_gradient_;
  Span<T> x_, trial_x_, gradient_, trial_gradient_;
  MinimizeReport report_;
  double start_value_ = 0;
};

}  // namespace gridkeel::solvers

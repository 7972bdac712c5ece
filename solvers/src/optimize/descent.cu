#include <algorithm>
#include <utility>

#include "gridkeel/core/random.hpp"
#include "optimize/descent.hpp"
#include "optimize/refusals.hpp"
#include "optimize/totals.cuh"

namespace gridkeel::solvers {
namespace {

/// So many iterations in a row without a new least value or a new least gradient are a stall.
constexpr int most_idle_iterations = 20;

template <class T>
constexpr double epsilon = std::numeric_limits<T>::epsilon();

/// |g x|: summed and times epsilon, how much f changes when x is rounded.
template <class T>
struct Sensitivity {
  Span<const T> x, g;

  GK_HD double operator()(Index i) const { return std::fabs(static_cast<double>(x[i]) * g[i]); }
};

template <class T>
struct MeasureSlopes {
  Span<const T> x, g, trial_x, trial_g;
  double level;

  GK_HD Slopes operator()(Index i) const {
    const double move = static_cast<double>(trial_x[i]) - x[i];
    return {(g[i] - level) * move, (trial_g[i] - level) * move};
  }
};

template <class T>
struct ShortenMove {
  Span<const T> x;
  Span<T> trial_x;
  double share;

  GK_HD void operator()(Index i) const {
    trial_x[i] = static_cast<T>(x[i] + share * (static_cast<double>(trial_x[i]) - x[i]));
  }
};

/// A small random move, which turns back from a bound.
template <class T>
struct MoveAtRandom {
  Box<T> box;
  Span<const T> x;
  Span<T> trial_x;
  T reach;

  GK_HD void operator()(Index i) const {
    const T share = uniform_float(philox(0, i).word[0]) - T(0.5);
    const T move = (share + (share < 0 ? T(-0.5) : T(0.5))) * reach * detail::larger<T>(std::fabs(x[i]), 1);
    trial_x[i] = box.clamp(i, box.clamp(i, x[i] + move) == x[i] + move ? x[i] + move : x[i] - move);
  }
};

StoppingRules checked(StoppingRules rules, std::string_view caller) {
  require_at_least(caller, "gradient_tolerance", rules.gradient_tolerance, 0);
  require_at_least(caller, "value_tolerance", rules.value_tolerance, 0);
  require_at_least(caller, "max_iterations", rules.max_iterations, 0);
  require_at_least(caller, "max_evaluations", rules.max_evaluations, 1);
  return rules;
}

}  // namespace

template <class T>
Descent<T>::Descent(Totals& totals, const Objective<T>& objective, Span<T> x, std::optional<Box<T>> box,
                    StoppingRules rules, std::string_view caller)
    : totals_(totals),
      objective_(objective),
      box_(box),
      rules_(checked(std::move(rules), caller)),
      result_(x),
      spare_x_(totals.device(), x.size()),
      // An objective that is outside its domain need not write the gradient, which is read all the same.
      first_gradient_(zeros<T>(totals.device(), x.size())),
      second_gradient_(zeros<T>(totals.device(), x.size())),
      x_(x),
      trial_x_(spare_x_),
      gradient_(first_gradient_),
      trial_gradient_(second_gradient_) {
  require_objective(caller, static_cast<bool>(objective));
}

// Sums of squared residuals lose digits to cancellation, so a few units in the last place would be too few.
template <class T>
double Descent<T>::value_noise() const {
  return std::pow(epsilon<T>, 0.75) * std::fabs(report_.value);
}

template <class T>
double Descent<T>::evaluate_trial() {
  ++report_.evaluations;
  return objective_(totals_.device(), trial_x_, trial_gradient_);
}

template <class T>
void Descent<T>::accept_trial(double value, double gradient_norm) {
  std::swap(x_, trial_x_);
  std::swap(gradient_, trial_gradient_);
  report_.value = value;
  report_.gradient_norm = gradient_norm;
}

template <class T>
Slopes Descent<T>::slopes_to_trial(double level) {
  return totals_.reduce(x_.size(), Slopes{}, Plus{},
                        MeasureSlopes<T>{x_, gradient_, trial_x_, trial_gradient_, level});
}

// An f that has fallen to near zero may be a difference of terms as large as it was at the start.
template <class T>
double Descent<T>::rounding_error() {
  constexpr double margin = 16;
  const double sensitivity = totals_.reduce(x_.size(), 0.0, Plus{}, Sensitivity<T>{x_, gradient_});
  return margin * (value_noise() + epsilon<T> * (sensitivity + std::fabs(start_value_)));
}

template <class T>
MinimizeStatus Descent<T>::diagnose(const SearchFailure& failure) {
  if (evaluations_left() == 0) return MinimizeStatus::evaluation_limit;
  if (failure.blocked) return MinimizeStatus::not_finite;
  return failure.broken_promise > rounding_error() ? MinimizeStatus::line_search_failed
                                                   : MinimizeStatus::stalled;
}

// A wrong gradient can vanish at a point that is lower than the start but no minimum. Near a true one f is
// quadratic, and the trapezoidal rule gives its change over the last step. If it does not, f is evaluated a
// little way back. An error in the gradient then shrinks in proportion, where curvature's vanishes and noise
// stays.
template <class T>
bool Descent<T>::gradient_contradicts_values(double previous_value) {
  constexpr double share = 0.01;
  constexpr double leeway = 4;
  const Slopes whole = slopes_to_trial();
  const double mismatch = std::fabs(previous_value - report_.value - (whole.before + whole.after) / 2);
  if (mismatch <= std::fabs(whole.after) / 10 || evaluations_left() == 0 ||
      share * mismatch <= rounding_error())
    return false;

  for_each(totals_.device(), x_.size(), ShortenMove<T>{x_, trial_x_, share});
  const double rise = evaluate_trial() - report_.value;
  const Slopes near = slopes_to_trial();
  const double excess =
      std::max(rise - std::max(near.before, near.after), std::min(near.before, near.after) - rise);
  return excess > share * mismatch / leeway && excess < share * mismatch * leeway;
}

// The last step says nothing of the variables that a wrong gradient kept from moving.
template <class T>
bool Descent<T>::fails_random_probe() {
  if (!box_ || evaluations_left() < 2) return false;
  for_each(totals_.device(), x_.size(),
           MoveAtRandom<T>{*box_, x_, trial_x_, std::cbrt(std::numeric_limits<T>::epsilon())});
  const double value = evaluate_trial();
  return std::isfinite(value) && gradient_contradicts_values(value);
}

template <class T>
MinimizeStatus Descent<T>::iterate_to_end(const std::function<std::optional<MinimizeStatus>()>& iterate) {
  double least_value = report_.value;
  double least_gradient = report_.gradient_norm;
  double before = report_.value;
  int idle_iterations = 0;
  bool slow = false;
  bool proceed = true;
  while (report_.gradient_norm > rules_.gradient_tolerance) {
    if (!proceed) return MinimizeStatus::stopped;
    if (slow || idle_iterations == most_idle_iterations) return MinimizeStatus::stalled;
    if (report_.iterations == rules_.max_iterations) return MinimizeStatus::iteration_limit;
    if (evaluations_left() == 0) return MinimizeStatus::evaluation_limit;

    before = report_.value;
    if (const auto failure = iterate()) return *failure;
    ++report_.iterations;

    slow = std::fabs(before - report_.value) < rules_.value_tolerance * std::fabs(before);
    const bool gained = report_.value < least_value || report_.gradient_norm < least_gradient;
    idle_iterations = gained ? 0 : idle_iterations + 1;
    // A record gradient from before f's last clear fall belongs to another place.
    if (report_.value < least_value - value_noise()) least_gradient = infinity;
    least_value = std::min(least_value, report_.value);
    least_gradient = std::min(least_gradient, report_.gradient_norm);
    if (rules_.on_iteration) {
      proceed = rules_.on_iteration(
          {report_.iterations, report_.evaluations, report_.value, report_.gradient_norm});
    }
  }
  const bool wrong = (report_.iterations > 0 && gradient_contradicts_values(before)) || fails_random_probe();
  return wrong ? MinimizeStatus::line_search_failed : MinimizeStatus::converged;
}

template <class T>
void Descent<T>::hand_back() {
  if (x_.data() != result_.data()) copy(totals_.device(), x(), result_);
  totals_.device().synchronize();
}

template <class T>
MinimizeReport Descent<T>::run(const std::function<double()>& measure,
                               const std::function<std::optional<MinimizeStatus>()>& iterate) {
  try {
    report_.evaluations = 1;
    report_.value = start_value_ = objective_(totals_.device(), x_, gradient_);
    report_.gradient_norm =
        std::isfinite(report_.value) ? measure() : std::numeric_limits<double>::quiet_NaN();
    report_.status =
        std::isfinite(report_.gradient_norm) ? iterate_to_end(iterate) : MinimizeStatus::not_finite;
  } catch (...) {
    hand_back();
    throw;
  }
  hand_back();
  return report_;
}

template class Descent<float>;
template class Descent<double>;

}  // namespace gridkeel::solvers

// Over a short move m of one group of variables, f must change by the integral of g.m. Simpson's rule gives
// that from the gradients at three points, all to one side of x, so the test works against a bound too. Its
// distance from the trapezoidal rule says how far to trust it. A group that fails is halved until one
// variable is left.

#include <algorithm>
#include <ostream>

#include "gridkeel/core/random.hpp"
#include "gridkeel/solvers/gradient_check.hpp"
#include "optimize/box.hpp"
#include "optimize/refusals.hpp"
#include "optimize/totals.cuh"

namespace gridkeel::solvers {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr int most_shortenings = 10;
constexpr double shortening = 0.125;
/// The error that is allowed in f, in units of its last place.
constexpr double rounding_units = 8;

/// A random move of the variables from `first` on, up to `length` times max(|x|, 1) each, that stays in the
/// box.
template <class T>
struct RandomMove {
  Box<T> box;
  Span<const T> x;
  Index first;
  double length;
  std::uint64_t seed;

  GK_HD double of(Index i) const {
    const RandomBits bits = philox(seed, i);
    const double from = x[i];
    const double size = length * detail::larger(std::fabs(from), 1.0) * (1 + uniform_float(bits.word[0])) / 2;
    const double up = detail::smaller(size, (box.upper(i) - from) / 2);
    const double down = detail::smaller(size, (from - box.lower(i)) / 2);
    const bool upwards = up == down ? bits.word[1] % 2 == 0 : up > down;
    // Twice a half that x can take exactly, so that the middle point is the middle.
    return 2 * (static_cast<T>(from + (upwards ? up : -down) / 2) - from);
  }
};

template <class T>
struct Place {
  RandomMove<T> move;
  double share;
  Span<T> point;

  GK_HD void operator()(Index k) const {
    const Index i = move.first + k;
    point[i] = move.box.clamp(i, static_cast<T>(move.x[i] + share * move.of(i)));
  }
};

struct Slope {
  double sum = 0;
  double squares = 0;
  /// The sum of the moves.
  double distance = 0;

  GK_HD Slope operator+(const Slope& other) const {
    return {sum + other.sum, squares + other.squares, distance + other.distance};
  }
};

template <class T>
struct MeasureSlope {
  RandomMove<T> move;
  Span<const T> g;

  GK_HD Slope operator()(Index k) const {
    const double distance = move.of(move.first + k);
    const double term = g[move.first + k] * distance;
    return {term, term * term, distance};
  }
};

template <class T>
struct FindNotFinite {
  Span<const T> g;

  GK_HD Index operator()(Index i) const { return std::isfinite(g[i]) ? g.size() : i; }
};

struct Group {
  Index first, count;
};

struct Verdict {
  /// The disagreement that neither truncation nor rounding explains, and the same relative to the slopes.
  double excess = not_a_number;
  double error = not_a_number;
  /// For one variable, its derivative from the values of f alone.
  double derivative = not_a_number;
};

/// NaN is the worst of all.
bool is_worse(double a, double b) { return !std::isnan(b) && !(a <= b); }

template <class T>
class Checker {
 public:
  Checker(Totals& totals, const Objective<T>& objective, const Box<T>& box, Span<const T> x, double tolerance,
          std::uint64_t seed)
      : totals_(totals),
        objective_(objective),
        box_(box),
        tolerance_(tolerance),
        seed_(seed),
        x_(totals.device(), x.size()),
        point_(totals.device(), x.size()),
        gradient_(zeros<T>(totals.device(), x.size())),
        trial_gradient_(zeros<T>(totals.device(), x.size())) {
    BoxOps<T>::project(totals.device(), box, x, x_);
    copy(totals.device(), x_.span(), point_);
  }

  GradientCheck run(Index groups) {
    const Index n = x_.size();
    value_ = evaluate(gradient_);
    if (!std::isfinite(value_)) return {.error = not_a_number, .evaluations = evaluations_};
    const Index not_finite = totals_.reduce(n, n, Minimum{}, FindNotFinite<T>{gradient_});
    if (not_finite < n) return blame({not_finite, 1}, not_a_number);

    Group worst{0, 0};
    double error = 0;
    const Index size = detail::ceil_div(n, groups);
    for (Index first = 0; first < n; first += size) {
      const Group group{first, std::min(size, n - first)};
      const double found = judge(group).error;
      if (!is_worse(found, error)) continue;
      error = found;
      worst = group;
    }
    if (error <= tolerance_) return {.passed = true, .error = error, .evaluations = evaluations_};
    return blame(worst, error);
  }

 private:
  double evaluate(Span<T> gradient) {
    ++evaluations_;
    return objective_(totals_.device(), point_, gradient);
  }

  GradientCheck blame(Group group, double error) {
    while (group.count > 1) {
      const Group left{group.first, group.count / 2};
      const Group right{left.first + left.count, group.count - left.count};
      const double on_left = judge(left).excess;
      group = is_worse(judge(right).excess, on_left) ? right : left;
    }
    const double analytic = download(totals_.device(), gradient_.span().subspan(group.first, 1)).front();
    const double numeric = judge(group).derivative;
    return {false, error, group.first, analytic, numeric, evaluations_};
  }

  /// Shortens the move until f is smooth enough along it.
  Verdict judge(const Group& group) {
    constexpr double epsilon = std::numeric_limits<T>::epsilon();
    RandomMove<T> move{box_, x_, group.first, std::pow(epsilon, 0.2), seed_};
    const auto slope_of = [&](Span<const T> g) {
      return totals_.reduce(group.count, Slope{}, Plus{}, MeasureSlope<T>{move, g});
    };
    const auto place = [&](double share) {
      for_each(totals_.device(), group.count, Place<T>{move, share, point_});
    };
    Verdict verdict;
    for (int attempt = 0; attempt <= most_shortenings; ++attempt, move.length *= shortening) {
      const Slope start = slope_of(gradient_);
      if (attempt > 0 && start.distance == 0) break;
      place(0.5);
      const double middle_value = evaluate(trial_gradient_);
      const Slope middle = slope_of(trial_gradient_);
      place(1);
      const double end_value = evaluate(trial_gradient_);
      const Slope end = slope_of(trial_gradient_);

      const double rise = end_value - value_;
      const double integral = (start.sum + 4 * middle.sum + end.sum) / 6;
      verdict.derivative = (4 * (middle_value - value_) - rise) / start.distance;
      if (!std::isfinite(rise + integral + middle_value)) continue;
      const double truncation = std::fabs(integral - (start.sum + end.sum) / 2);
      const double rounding = rounding_units * epsilon * std::max(std::fabs(value_), std::fabs(end_value));
      const double scale = std::max(std::sqrt(std::max(start.squares, end.squares)), std::fabs(rise));
      verdict.excess = std::max(0.0, std::fabs(rise - integral) - truncation - rounding);
      verdict.error = verdict.excess > 0 ? verdict.excess / scale : 0;
      if (truncation <= std::max(tolerance_ * scale, rounding)) break;
    }
    place(0);
    return verdict;
  }

  Totals& totals_;
  const Objective<T>& objective_;
  Box<T> box_;
  double tolerance_;
  std::uint64_t seed_;
  Buffer<T> x_, point_, gradient_, trial_gradient_;
  double value_ = 0;
  Index evaluations_ = 0;
};

}  // namespace

std::ostream& operator<<(std::ostream& stream, const GradientCheck& check) {
  if (!check.passed && !check.variable) return stream << "the gradient cannot be checked: f is not finite";
  stream << "the gradient " << (check.passed ? "agrees" : "disagrees") << " with f, with relative error "
         << check.error;
  if (check.variable) {
    stream << ": entry " << *check.variable << " is " << check.analytic << ", but differences give "
           << check.numeric;
  }
  return stream;
}

}  // namespace gridkeel::solvers

namespace gridkeel::detail {

template <class T>
solvers::GradientCheck run_gradient_check(const Device& device, const Objective<T>& objective,
                                          Span<const T> x, const solvers::Bounds<T>& bounds,
                                          const solvers::GradientCheckOptions& options) {
  using namespace solvers;
  constexpr std::string_view caller = "check_gradient";
  const double tolerance = options.tolerance.value_or(std::is_same_v<T, float> ? 1e-2 : 1e-5);
  require_objective(caller, static_cast<bool>(objective));
  require_positive(caller, "tolerance", tolerance);
  require_at_least(caller, "groups", options.groups, 1);
  Totals totals(device);
  const Box<T> box = BoxOps<T>::checked(totals, bounds, x, caller);
  return Checker<T>(totals, objective, box, x, tolerance, options.seed).run(options.groups);
}

template solvers::GradientCheck run_gradient_check(const Device&, const Objective<float>&, Span<const float>,
                                                   const solvers::Bounds<float>&,
                                                   const solvers::GradientCheckOptions&);
template solvers::GradientCheck run_gradient_check(const Device&, const Objective<double>&,
                                                   Span<const double>, const solvers::Bounds<double>&,
                                                   const solvers::GradientCheckOptions&);

}  // namespace gridkeel::detail

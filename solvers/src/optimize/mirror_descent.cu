#include <algorithm>

#include "gridkeel/solvers/mirror_descent.hpp"
#include "optimize/descent.hpp"
#include "optimize/refusals.hpp"
#include "optimize/totals.cuh"

namespace gridkeel::solvers {
namespace {

constexpr std::string_view caller = "mirror descent";
/// A step must achieve this share of the fall that the gradient promises.
constexpr double sufficient_fall = 0.25;
constexpr double sufficient_flattening = 0.9;
constexpr int most_halvings = 100;
constexpr double longest_step = std::numeric_limits<double>::max();

/// A gradient's size, and the constant in it that the geometry ignores.
struct GradientSize {
  double norm = 0;
  double level = 0;
};

template <class T>
struct ProjectedStep {
  Box<T> box;
  Span<const T> x, g;
  double step;
  Span<T> result;

  GK_HD void operator()(Index i) const { result[i] = box.clamp(i, static_cast<T>(x[i] - step * g[i])); }
};

template <class T>
struct Euclidean {
  Box<T> box;

  GradientSize measure(Totals& totals, Span<const T> x, Span<const T> g) const {
    return {BoxOps<T>::gradient_norm(totals, box, x, g), 0};
  }
  void move(Totals& totals, Span<const T> x, Span<const T> g, double /*level*/, double step,
            Span<T> result) const {
    for_each(totals.device(), x.size(), ProjectedStep<T>{box, x, g, step, result});
  }
};

template <class T>
struct Entry {
  Span<const T> values;

  GK_HD double operator()(Index i) const { return values[i]; }
};

template <class T>
struct WeightedExcess {
  Span<const T> x, g;
  double least;

  GK_HD double operator()(Index i) const { return x[i] * (g[i] - least); }
};

/// log(x exp(-step (g - least)))
template <class T>
struct LogWeight {
  Span<const T> x, g;
  double least, step;

  GK_HD double operator()(Index i) const {
    return std::log(static_cast<double>(x[i])) - (step > 0 ? step * (g[i] - least) : 0);
  }
};

template <class T>
struct Weight {
  LogWeight<T> log_weight;
  double largest;

  GK_HD double operator()(Index i) const { return std::exp(log_weight(i) - largest); }
};

/// A weight of 0 could never grow again, and would leave the domain of an entropy.
template <class T>
struct StoreShare {
  static constexpr double least = std::numeric_limits<T>::min();
  Weight<T> weight;
  double total;
  Span<T> result;

  GK_HD void operator()(Index i) const {
    result[i] = static_cast<T>(detail::larger(weight(i) / total, double{least}));
  }
};

template <class T>
struct Entropic {
  GradientSize measure(Totals& totals, Span<const T> x, Span<const T> g) const {
    const double least = totals.reduce(g.size(), infinity, Minimum{}, Entry<T>{g});
    return {totals.reduce(x.size(), 0.0, Plus{}, WeightedExcess<T>{x, g, least}), least};
  }
  /// Weights are taken relative to the largest, so none overflows and their sum is at least 1.
  void move(Totals& totals, Span<const T> x, Span<const T> g, double level, double step,
            Span<T> result) const {
    const LogWeight<T> log_weight{x, g, level, step};
    const Weight<T> weight{log_weight, totals.reduce(x.size(), -infinity, Maximum{}, log_weight)};
    for_each(totals.device(), x.size(),
             StoreShare<T>{weight, totals.reduce(x.size(), 0.0, Plus{}, weight), result});
  }
};

template <class T>
struct FindNotPositive {
  Span<const T> x;

  GK_HD Index operator()(Index i) const { return x[i] > 0 && x[i] < infinity ? x.size() : i; }
};

template <class T, class Geometry>
class Mirror {
 public:
  Mirror(Totals& totals, const Geometry& geometry, Descent<T>& descent)
      : totals_(totals), geometry_(geometry), descent_(descent) {}

  MinimizeReport run(std::optional<double> fixed_step) {
    const auto measure_start = [&] {
      size_ = geometry_.measure(totals_, descent_.x(), descent_.gradient());
      step_ = std::min(1 / size_.norm, longest_step);
      return size_.norm;
    };
    return descent_.run(measure_start, [&] { return fixed_step ? take(*fixed_step) : backtrack(); });
  }

 private:
  double evaluate(double step) {
    geometry_.move(totals_, descent_.x(), descent_.gradient(), size_.level, step, descent_.trial_x());
    return descent_.evaluate_trial();
  }

  /// Unless the trial's value or gradient is not finite.
  bool accept(double value) {
    if (!std::isfinite(value)) return false;
    const GradientSize size = geometry_.measure(totals_, descent_.trial_x(), descent_.trial_gradient());
    if (!std::isfinite(size.norm)) return false;
    size_ = size;
    descent_.accept_trial(value, size.norm);
    return true;
  }

  std::optional<MinimizeStatus> take(double step) {
    return accept(evaluate(step)) ? std::nullopt : std::optional(MinimizeStatus::not_finite);
  }

  /// Halves the step until f falls enough, and starts the next search from twice that.
  std::optional<MinimizeStatus> backtrack() {
    SearchFailure failure;
    for (int halvings = 0; halvings < most_halvings && descent_.evaluations_left() > 0;
         ++halvings, step_ /= 2) {
      const double value = evaluate(step_);
      const Slopes slopes = descent_.slopes_to_trial(size_.level);
      if (halvings > 0 && slopes.before >= 0) break;
      failure.blocked = !std::isfinite(value) || !std::isfinite(slopes.after);
      if (failure.blocked) continue;

      // Where rounding hides the change in f, the trapezoidal rule gives it. A wrong gradient would pass that
      // test with any step that is short enough, so a shortened step must also show some curvature.
      double rise = value - descent_.value();
      if (std::fabs(rise) <= descent_.value_noise()) {
        if (halvings > 0 && slopes.after < sufficient_flattening * slopes.before) continue;
        rise = (slopes.before + slopes.after) / 2;
      }
      if (rise <= sufficient_fall * slopes.before && accept(value)) {
        step_ = std::min(2 * step_, longest_step);
        return std::nullopt;
      }
      failure.broken_promise = std::max(failure.broken_promise, -std::max(slopes.before, slopes.after));
    }
    return descent_.diagnose(failure);
  }

  Totals& totals_;
  Geometry geometry_;
  Descent<T>& descent_;
  GradientSize size_;
  double step_ = 1;
};

void check_step(std::optional<double> step) {
  if (step) require_positive(caller, "step", *step);
}

}  // namespace
}  // namespace gridkeel::solvers

namespace gridkeel::detail {

template <class T>
solvers::MinimizeReport MirrorDescent<T>::euclidean(const Device& device, const Objective<T>& objective,
                                                    Span<T> x, const solvers::Bounds<T>& bounds,
                                                    const solvers::MirrorDescentOptions& options) {
  using namespace solvers;
  check_step(options.step);
  Totals totals(device);
  const Box<T> box = BoxOps<T>::checked(totals, bounds, x, caller);
  Descent<T> descent(totals, objective, x, box, stopping_rules<T>(options), caller);
  BoxOps<T>::project(device, box, x, x);
  return Mirror<T, Euclidean<T>>(totals, {box}, descent).run(options.step);
}

template <class T>
solvers::MinimizeReport MirrorDescent<T>::entropic(const Device& device, const Objective<T>& objective,
                                                   Span<T> x, const solvers::MirrorDescentOptions& options) {
  using namespace solvers;
  check_step(options.step);
  check_span(device, x, "mirror descent: x");
  require_at_least(caller, "the size of x", x.size(), 1);
  Totals totals(device);
  const Index i = totals.reduce(x.size(), x.size(), Minimum{}, FindNotPositive<T>{x});
  if (i < x.size()) refuse_start(caller, i, download(device, x.subspan(i, 1)).front(), "positive and finite");
  Descent<T> descent(totals, objective, x, std::nullopt, stopping_rules<T>(options), caller);
  const Entropic<T> geometry;
  geometry.move(totals, x, descent.gradient(), 0, 0, x);
  return Mirror<T, Entropic<T>>(totals, geometry, descent).run(options.step);
}

template struct MirrorDescent<float>;
template struct MirrorDescent<double>;

}  // namespace gridkeel::detail

#include "gridkeel/solvers/lbfgs.hpp"

#include <algorithm>
#include <cmath>

#include "gridkeel/core/vector_ops.hpp"
#include "optimize/lbfgs/line.hpp"
#include "optimize/lbfgs/line_search.hpp"
#include "optimize/lbfgs/model.hpp"
#include "optimize/refusals.hpp"

namespace gridkeel::solvers {
namespace {

/// How much longer the next step is after one that found no curvature.
constexpr double growth_without_curvature = 4;

template <class T>
class Lbfgs {
 public:
  Lbfgs(Totals& totals, const Box<T>& box, Descent<T>& descent, int capacity)
      : totals_(totals),
        box_(box),
        descent_(descent),
        history_(totals.device(), descent.x().size(), capacity),
        model_(box.confines() ? make_bounded_model(totals, box, descent, history_)
                              : make_unbounded_model(totals.device(), descent, history_)) {}

  /// A search that fails is repeated once, downhill and without the history.
  std::optional<MinimizeStatus> iterate() {
    if (started_) {
      if (!advance()) return std::nullopt;
      if (descent_.evaluations_left() == 0) return MinimizeStatus::evaluation_limit;
    }
    started_ = true;
    history_.clear();
    curvature_ = {std::min(1 / free_gradient_length(), std::numeric_limits<double>::max()), std::nullopt};
    const auto failure = advance();
    return failure ? std::optional(descent_.diagnose(*failure)) : std::nullopt;
  }

 private:
  double free_gradient_length() {
    BoxOps<T>::free_gradient(totals_.device(), box_, descent_.x(), descent_.gradient(),
                             descent_.trial_gradient());
    return norm(totals_.device(), descent_.trial_gradient());
  }

  std::optional<SearchFailure> advance() {
    const std::optional<double> max_step = model_->propose(curvature_);
    curvature_.of_new_pair.reset();
    if (!max_step) return SearchFailure{.blocked = true};
    history_.make_room();

    const Line<T> line{box_,
                       descent_.x(),
                       descent_.gradient(),
                       history_.next_step(),
                       descent_.trial_x(),
                       descent_.trial_gradient(),
                       history_.next_change()};
    TrialSums sums;
    const auto evaluate = [&](double step) {
      const double value = descent_.evaluate_trial();
      sums = line.measure(totals_);
      return LinePoint{step, value, sums.slope};
    };
    const LinePoint first = evaluate(1);
    if (!std::isfinite(sums.origin_slope)) return SearchFailure{.blocked = true};
    if (sums.origin_slope >= 0) return SearchFailure{};
    const auto outcome =
        search_line({0, descent_.value(), sums.origin_slope}, first,
                    {*max_step, descent_.value_noise(), descent_.evaluations_left()}, [&](double step) {
                      line.move(totals_.device(), step);
                      return evaluate(step);
                    });
    if (const auto* failure = std::get_if<SearchFailure>(&outcome)) return *failure;
    const auto& found = std::get<LinePoint>(outcome);
    descent_.accept_trial(found.value, sums.gradient_norm);
    remember(found.step, sums);
    return std::nullopt;
  }

  /// Keeps the pair if f curves upwards along it, which keeps the model convex. gamma = s.y / y.y.
  void remember(double step, const TrialSums& sums) {
    const double gamma = step * sums.curvature / sums.change;
    if (sums.curvature > -std::numeric_limits<T>::epsilon() * sums.origin_slope && std::isnormal(gamma)) {
      if (step != 1) scale(totals_.device(), static_cast<T>(step), history_.next_step());
      history_.keep_next();
      curvature_ = {gamma, step * sums.curvature};
    } else if (history_.size() == 0) {
      curvature_.gamma *= step * growth_without_curvature;
    }
  }

  Totals& totals_;
  Box<T> box_;
  Descent<T>& descent_;
  History<T> history_;
  std::unique_ptr<Model<T>> model_;
  Curvature curvature_;
  bool started_ = false;
};

}  // namespace
}  // namespace gridkeel::solvers

namespace gridkeel::detail {

template <class T>
solvers::MinimizeReport run_lbfgs(const Device& device, const Objective<T>& objective, Span<T> x,
                                  const solvers::Bounds<T>& bounds, const solvers::LbfgsOptions& options) {
  using namespace solvers;
  constexpr std::string_view caller = "lbfgs";
  require_at_least(caller, "history", options.history, 1);
  Totals totals(device);
  const Box<T> box = BoxOps<T>::checked(totals, bounds, x, caller);
  Descent<T> descent(totals, objective, x, box, stopping_rules<T>(options), caller);
  Lbfgs<T> method(totals, box, descent,
                  static_cast<int>(std::clamp<Index>(options.max_iterations, 1, options.history)));
  if (box.confines()) BoxOps<T>::project(device, box, x, x);
  return descent.run([&] { return BoxOps<T>::gradient_norm(totals, box, descent.x(), descent.gradient()); },
                     [&] { return method.iterate(); });
}

template solvers::MinimizeReport run_lbfgs(const Device&, const Objective<float>&, Span<float>,
                                           const solvers::Bounds<float>&, const solvers::LbfgsOptions&);
template solvers::MinimizeReport run_lbfgs(const Device&, const Objective<double>&, Span<double>,
                                           const solvers::Bounds<double>&, const solvers::LbfgsOptions&);

}  // namespace gridkeel::detail

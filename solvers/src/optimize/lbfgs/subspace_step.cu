#include "optimize/lbfgs/line.hpp"
#include "optimize/lbfgs/subspace_step.hpp"
#include "optimize/totals.cuh"

namespace gridkeel::solvers {
namespace {

template <class T>
struct TakeStep {
  Path<T> path;
  double time;
  Span<const T> free_move;
  double share;
  Span<T> direction;

  GK_HD StepSums operator()(Index i) const {
    const T x = path.x[i];
    const double g = path.g[i];
    const double target = free_move[i];
    T move = path.whole_move(i);
    double feasible_share = 1;
    if (path.moves_after(i, time)) {
      const double down = path.box.lower(i) - x;
      const double up = path.box.upper(i) - x;
      const double cauchy = -time * g;
      const double wanted = share == 1 ? target : cauchy + share * (target - cauchy);
      const double allowed = detail::smaller(detail::larger(wanted, down), up);
      if (allowed != wanted) feasible_share = detail::larger(0.0, (allowed - cauchy) / (wanted - cauchy));
      move = static_cast<T>(allowed);
    }
    direction[i] = move;
    return {g * move, step_to_bound(path.box, i, x, move), feasible_share};
  }
};

struct AddStepSums {
  GK_HD StepSums operator()(const StepSums& a, const StepSums& b) const {
    return {a.slope + b.slope, detail::smaller(a.max_step, b.max_step),
            detail::smaller(a.feasible_share, b.feasible_share)};
  }
};

}  // namespace

template <class T>
StepSums subspace_step(Totals& totals, const Path<T>& path, double time, Span<const T> free_move,
                       double share, Span<T> direction) {
  return totals.reduce(path.x.size(), StepSums{}, AddStepSums{},
                       TakeStep<T>{path, time, free_move, share, direction});
}

template StepSums subspace_step(Totals&, const Path<float>&, double, Span<const float>, double, Span<float>);
template StepSums subspace_step(Totals&, const Path<double>&, double, Span<const double>, double,
                                Span<double>);

}  // namespace gridkeel::solvers

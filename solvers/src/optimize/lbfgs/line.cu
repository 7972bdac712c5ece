#include "optimize/lbfgs/line.hpp"
#include "optimize/totals.cuh"

namespace gridkeel::solvers {
namespace {

template <class T, bool Confined>
struct Move {
  Line<T> line;
  double step;

  GK_HD void operator()(Index i) const {
    const T x = line.x[i];
    const T move = line.direction[i];
    auto moved = static_cast<T>(x + step * move);
    if constexpr (Confined) {
      moved =
          step >= step_to_bound(line.box, i, x, move) ? line.box.ahead(i, move) : line.box.clamp(i, moved);
    }
    line.trial_x[i] = moved;
  }
};

/// Three reads and a write, and in a box a read of the point.
template <class T, bool Confined>
struct Measure {
  Line<T> line;

  GK_HD TrialSums operator()(Index i) const {
    const double d = line.direction[i];
    const T before = line.gradient[i];
    const T after = line.trial_gradient[i];
    const double size =
        Confined ? line.box.free_gradient(i, line.trial_x[i], after) : std::fabs(static_cast<double>(after));
    const T y = after - before;
    line.change[i] = y;
    return {before * d, after * d, y * d, static_cast<double>(y) * y, size};
  }
};

struct AddTrialSums {
  GK_HD TrialSums operator()(const TrialSums& a, const TrialSums& b) const {
    return {a.origin_slope + b.origin_slope, a.slope + b.slope, a.curvature + b.curvature,
            a.change + b.change, detail::larger(a.gradient_norm, b.gradient_norm)};
  }
};

}  // namespace

template <class T>
void Line<T>::move(const Device& device, double step) const {
  if (box.confines()) {
    for_each(device, x.size(), Move<T, true>{*this, step});
  } else {
    for_each(device, x.size(), Move<T, false>{*this, step});
  }
}

template <class T>
TrialSums Line<T>::measure(Totals& totals) const {
  return box.confines() ? totals.reduce(x.size(), TrialSums{}, AddTrialSums{}, Measure<T, true>{*this})
                        : totals.reduce(x.size(), TrialSums{}, AddTrialSums{}, Measure<T, false>{*this});
}

template struct Line<float>;
template struct Line<double>;

}  // namespace gridkeel::solvers

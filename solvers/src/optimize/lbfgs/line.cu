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

struct AddTrialSums {
  GK_HD TrialSums operator()(const TrialSums& a, const TrialSums& b) const {
    return {a.origin_slope + b.origin_slope, a.slope + b.slope, a.curvature + b.curvature,
            a.change + b.change, detail::larger(a.gradient_norm, b.gradient_norm)};
  }
};

/// Three reads and a write, and in a box a read of the point. An item is one variable of each half, and reads
/// both before it writes: one variable's loads are too few to keep a GPU's memory busy.
template <class T, bool Confined>
struct Measure {
  Line<T> line;
  Index half;

  struct Entries {
    T direction, before, after, x;
  };

  GK_HD Entries read(Index i) const {
    return {line.direction[i], line.gradient[i], line.trial_gradient[i], Confined ? line.trial_x[i] : T(0)};
  }

  GK_HD TrialSums use(Index i, const Entries& entries) const {
    const double d = entries.direction;
    const double after = entries.after;
    const double size = Confined ? line.box.free_gradient(i, entries.x, entries.after) : std::fabs(after);
    const T y = entries.after - entries.before;
    line.change[i] = y;
    return {entries.before * d, after * d, y * d, static_cast<double>(y) * y, size};
  }

  GK_HD TrialSums operator()(Index i) const {
    if (i + half == line.x.size()) return use(i, read(i));
    const Entries first = read(i);
    const Entries second = read(i + half);
    return AddTrialSums{}(use(i, first), use(i + half, second));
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
  const Index half = detail::ceil_div(x.size(), 2);
  return box.confines() ? totals.reduce(half, TrialSums{}, AddTrialSums{}, Measure<T, true>{*this, half})
                        : totals.reduce(half, TrialSums{}, AddTrialSums{}, Measure<T, false>{*this, half});
}

template struct Line<float>;
template struct Line<double>;

}  // namespace gridkeel::solvers

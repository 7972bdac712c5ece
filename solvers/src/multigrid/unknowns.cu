#include "multigrid/unknowns.hpp"

#include "gridkeel/core/reduce.cuh"
#include "gridkeel/core/vector_ops.hpp"

namespace gridkeel::solvers {
namespace {

template <class T>
struct PackRightSide {
  RightSide<T> right_side;
  double mean;
  Span<T> b;

  GK_HD double operator()(Index number) const {
    const Point p = right_side.stencil.box.unknown(number);
    return b[number] = static_cast<T>(right_side.stencil.box.volume(p) * (mean - right_side(p)));
  }
};

template <class T>
struct Pack {
  PoissonBox box;
  Span<const T> grid;
  Span<T> unknowns;
  GK_HD void operator()(Index number) const { unknowns[number] = grid[box.unknown(number).offset]; }
};

template <class T>
struct Unpack {
  PoissonBox box;
  Span<const T> unknowns;
  Span<T> grid;
  GK_HD void operator()(Index number) const { grid[box.unknown(number).offset] = unknowns[number]; }
};

template <class T>
struct Weigh {
  PoissonBox box;
  Span<const T> u;
  GK_HD double operator()(Index number) const { return box.volume(box.unknown(number)) * u[number]; }
};

template <class T>
struct Subtract {
  double amount;
  Span<T> values;
  GK_HD void operator()(Index i) const { values[i] = static_cast<T>(values[i] - amount); }
};

}  // namespace

template <class T>
void pack_right_side(const Device& device, const RightSide<T>& right_side, const Survey& seen, Span<T> b) {
  const double sum =
      transform_reduce(device, b.size(), 0.0, Plus{}, PackRightSide<T>{right_side, seen.balance.mean, b});
  if (!right_side.stencil.box.needs_balance) return;
  // The rounding of a large mean is an imbalance too, and of a constant f nothing else is left.
  const auto count = static_cast<double>(b.size());
  for_each(device, b.size(), Subtract<T>{sum / count, b});
  if (norm(device, b) <= seen.rounding * std::sqrt(count)) set_zero(device, b);
}

template <class T>
void pack(const Device& device, const PoissonBox& box, Span<const T> grid, Span<T> unknowns) {
  for_each(device, unknowns.size(), Pack<T>{box, grid, unknowns});
}

template <class T>
void unpack(const Device& device, const PoissonBox& box, Span<const T> unknowns, Span<T> grid) {
  for_each(device, unknowns.size(), Unpack<T>{box, unknowns, grid});
}

template <class T>
void remove_mean(const Device& device, const PoissonBox& box, Span<T> u) {
  const double total = transform_reduce(device, u.size(), 0.0, Plus{}, Weigh<T>{box, u});
  for_each(device, u.size(), Subtract<T>{total / box.volume(), u});
}

#define GK_INSTANTIATE(T)                                                                    \
  template void pack_right_side(const Device&, const RightSide<T>&, const Survey&, Span<T>); \
  template void pack(const Device&, const PoissonBox&, Span<const T>, Span<T>);              \
  template void unpack(const Device&, const PoissonBox&, Span<const T>, Span<T>);            \
  template void remove_mean(const Device&, const PoissonBox&, Span<T>)
GK_INSTANTIATE(float);
GK_INSTANTIATE(double);

}  // namespace gridkeel::solvers

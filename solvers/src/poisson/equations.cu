#include "poisson/equations.hpp"

#include <cfloat>
#include <limits>

#include "gridkeel/core/detail/find.cuh"
#include "gridkeel/core/error.hpp"

namespace gridkeel::solvers {
namespace {

GK_HD bool is_finite(double value) { return std::fabs(value) <= DBL_MAX; }

std::string face_name(int axis, bool high) {
  return std::string(high ? "the high " : "the low ") + "xyz"[axis] + " face";
}

struct Sums {
  double plain, absolute;
  GK_HD Sums operator+(Sums other) const { return {plain + other.plain, absolute + other.absolute}; }
};

template <class T>
struct WeighUnknown {
  RightSide<T> right_side;

  GK_HD Sums operator()(Index number) const {
    const Point p = right_side.stencil.box.unknown(number);
    const double volume = right_side.stencil.box.volume(p);
    const double f = right_side.f[p.offset];
    const double walls = right_side.wall_terms(p);
    return {volume * (f - walls), volume * (std::fabs(f) + std::fabs(walls))};
  }
};

/// For a right side that is f alone, in whole cells. Several loads to an item keep the memory busy.
template <class T>
struct AddUp {
  static constexpr int parts = 4;
  Span<const T> f;

  GK_HD Sums operator()(Index i) const {
    Sums sums{0, 0};
    GK_UNROLL
    for (int part = 0; part < parts; ++part) {
      const Index at = i + part * detail::ceil_div(f.size(), parts);
      const double value = at < f.size() ? f[at] : 0;
      sums = sums + Sums{value, std::fabs(value)};
    }
    return sums;
  }
};

template <class T>
struct NotFinite {
  Span<const T> values;
  GK_HD bool operator()(Index i) const { return !is_finite(values[i]); }
};

template <class T>
struct NotFiniteAtUnknown {
  PoissonBox box;
  Span<const T> f;
  GK_HD bool operator()(Index number) const { return !is_finite(f[box.unknown(number).offset]); }
};

template <class T>
struct NotPositive {
  Span<const T> values;
  GK_HD bool operator()(Index i) const { return !(values[i] > 0) || !is_finite(values[i]); }
};

template <class T>
struct SetWallNode {
  RightSide<T> right_side;
  int axis;
  bool high;
  Span<T> u;

  GK_HD void operator()(Index x, Index y, Index z) const {
    const PoissonBox& box = right_side.stencil.box;
    const Index layer = high ? box.axes[axis].size - 1 : 0;
    const Point p = box.point(axis == 0 ? layer : x, axis == 1 ? layer : y, axis == 2 ? layer : z);
    u[p.offset] = static_cast<T>(right_side.wall_value(p, axis, high));
  }
};

template <class T>
void check_face_values(const Device& device, const RightSide<T>& right_side) {
  for (int side = 0; side < 6; ++side) {
    const Span<const T> values = right_side.faces[side / 2][side % 2].values;
    if (const auto bad = detail::find_first(device, values.size(), NotFinite<T>{values})) {
      throw InvalidArgument("value " + std::to_string(*bad) + " of " + face_name(side / 2, side % 2 == 1) +
                            " is " + text_of(detail::download_one(device, values, *bad)));
    }
  }
}

template <class T>
[[noreturn]] void refuse_right_side(const Device& device, const RightSide<T>& right_side) {
  const PoissonBox& box = right_side.stencil.box;
  check_face_values(device, right_side);
  const auto bad = detail::find_first(device, box.unknowns(), NotFiniteAtUnknown<T>{box, right_side.f});
  if (!bad) throw InvalidArgument("f and the boundary values are too large to be summed; choose other units");
  const Index offset = box.unknown(*bad).offset;
  throw InvalidArgument("f is " + text_of(detail::download_one(device, right_side.f, offset)) + " at " +
                        describe_point(box, offset));
}

}  // namespace

template <class T>
RightSide<T> make_right_side(const Device& device, const Stencil<T>& stencil, Span<const T> f,
                             const BoundaryValues<T>& values) {
  const PoissonBox& box = stencil.box;
  detail::check_span(device, f, box.points(), "f");
  RightSide<T> right_side{stencil, f};
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    const bool high = side % 2 == 1;
    const FaceValues<T>& face = high ? values[axis].high : values[axis].low;
    if (face.constant == 0 && face.values.empty()) continue;
    const std::string name = face_name(axis, high);
    if (box.axes[axis].periodic()) {
      throw InvalidArgument(name + " is given a value, but " +
                            (axis < box.rank ? "is periodic" : "the grid has no such axis"));
    }
    if (!is_finite(face.constant))
      throw InvalidArgument("the value of " + name + " is " + text_of(face.constant));
    if (!face.values.empty())
      detail::check_span(device, face.values, box.points() / box.axes[axis].size, name);
    right_side.faces[axis][side % 2] = face;
    right_side.has_values = true;
  }
  return right_side;
}

template <class T>
void check_coefficient(const Device& device, const Stencil<T>& stencil) {
  const Span<const T> a = stencil.coefficient;
  if (a.empty()) return;
  detail::check_span(device, a, stencil.box.points(), "the coefficient");
  if (const auto bad = detail::find_first(device, a.size(), NotPositive<T>{a})) {
    throw InvalidArgument("the coefficient is " + text_of(detail::download_one(device, a, *bad)) + " at " +
                          describe_point(stencil.box, *bad) + ", not a positive number");
  }
}

template <class T>
Survey survey(const Device& device, const RightSide<T>& right_side) {
  const PoissonBox& box = right_side.stencil.box;
  // A corner's value may enter no equation.
  if (box.unknowns() < box.points()) check_face_values(device, right_side);
  const Sums sums =
      right_side.has_values || box.has_nodes_on_walls()
          ? transform_reduce(device, box.unknowns(), Sums{0, 0}, Plus{}, WeighUnknown<T>{right_side})
          : transform_reduce(device, detail::ceil_div(box.points(), AddUp<T>::parts), Sums{0, 0}, Plus{},
                             AddUp<T>{right_side.f});
  if (!is_finite(sums.absolute)) refuse_right_side(device, right_side);
  const double magnitude = sums.absolute / box.volume();
  const double rounding = (2 * std::numeric_limits<T>::epsilon() + 1024 * DBL_EPSILON) * magnitude;
  const double mean = box.needs_balance ? sums.plain / box.volume() : 0;
  return {{mean, std::fabs(mean) <= rounding}, magnitude, rounding};
}

template <class T>
void set_wall_nodes(const Device& device, const RightSide<T>& right_side, Span<T> u) {
  const PoissonBox& box = right_side.stencil.box;
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    const bool high = side % 2 == 1;
    const BoxAxis& line = box.axes[axis];
    if (!line.ends_on_walls || (high ? line.high : line.low) != Boundary::dirichlet) continue;
    const auto face =
        GridShape::generate(3, [&](int other) { return other == axis ? 1 : box.axes[other].size; });
    for_each(device, face, SetWallNode<T>{right_side, axis, high, u});
  }
}

#define GK_INSTANTIATE(T)                                                                \
  template RightSide<T> make_right_side(const Device&, const Stencil<T>&, Span<const T>, \
                                        const BoundaryValues<T>&);                       \
  template void check_coefficient(const Device&, const Stencil<T>&);                     \
  template Survey survey(const Device&, const RightSide<T>&);                            \
  template void set_wall_nodes(const Device&, const RightSide<T>&, Span<T>)
GK_INSTANTIATE(float);
GK_INSTANTIATE(double);

}  // namespace gridkeel::solvers

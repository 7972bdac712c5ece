#pragma once

// The discrete equations, point by point, with the boundary values moved to the right side.

#include "gridkeel/core/buffer.hpp"
#include "poisson/box.hpp"

namespace gridkeel::solvers {

/// One side of an unknown. The outward flux there, over the spacing, is conductance (u beyond - u).
struct Link {
  static constexpr Index wall = -1;
  /// The offset of the unknown beyond.
  Index neighbour;
  double conductance;
};

template <class T>
struct Stencil {
  PoissonBox box;
  /// Empty for 1.
  Span<const T> coefficient;

  GK_HD Link link(const Point& p, int axis, bool high) const {
    const BoxAxis& line = box.axes[axis];
    const Index step = high ? line.stride : -line.stride;
    const double scale = 1 / (line.spacing * line.spacing);
    if (p.at[axis] != (high ? line.first + line.unknowns - 1 : line.first)) {
      return {p.offset + step, scale * between(p.offset, p.offset + step)};
    }
    if (line.periodic()) {
      const Index across = p.offset - step * (line.size - 1);
      return {across, line.size > 1 ? scale * between(p.offset, across) : 0};
    }
    if ((high ? line.high : line.low) == Boundary::neumann) return {Link::wall, 0};
    return {Link::wall, scale * (line.ends_on_walls ? between(p.offset, p.offset + step)
                                                    : 2 * between(p.offset, p.offset))};
  }

  GK_HD double between(Index i, Index j) const {
    if (coefficient.empty()) return 1;
    const double a = detail::smaller(coefficient[i], coefficient[j]);
    const double b = detail::larger(coefficient[i], coefficient[j]);
    return a * (2 / (1 + a / b));
  }
};

template <class T>
struct RightSide {
  Stencil<T> stencil;
  Span<const T> f;
  FaceValues<T> faces[3][2];
  /// Whether any face is given anything but zero.
  bool has_values;

  GK_HD double wall_value(const Point& p, int axis, bool high) const {
    const FaceValues<T>& face = high ? faces[axis][1] : faces[axis][0];
    if (face.values.empty()) return face.constant;
    const int inner = axis == 0 ? 1 : 0;
    const int outer = axis == 2 ? 1 : 2;
    return face.constant + face.values[p.at[inner] + stencil.box.axes[inner].size * p.at[outer]];
  }

  /// What the boundary values add to the left side of an unknown's equation.
  GK_HD double wall_terms(const Point& p) const {
    double sum = 0;
    if (!has_values) return sum;
    GK_UNROLL
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      const bool high = side % 2 == 1;
      const BoxAxis& line = stencil.box.axes[axis];
      if (line.periodic() || p.at[axis] != (high ? line.first + line.unknowns - 1 : line.first)) continue;
      const bool is_flux = (high ? line.high : line.low) == Boundary::neumann;
      const double factor = is_flux ? 1 / line.spacing : stencil.link(p, axis, high).conductance;
      sum += factor * wall_value(p, axis, high) / line.width(p.at[axis]);
    }
    return sum;
  }

  GK_HD double operator()(const Point& p) const { return f[p.offset] - wall_terms(p); }
};

/// Checks the sizes, and that the arrays are on the device.
template <class T>
RightSide<T> make_right_side(const Device& device, const Stencil<T>& stencil, Span<const T> f,
                             const BoundaryValues<T>& values);

/// Throws InvalidArgument unless the coefficient is empty, or of the grid's size, positive and finite.
template <class T>
void check_coefficient(const Device& device, const Stencil<T>& stencil);

struct Survey {
  Balance balance;
  /// The mean magnitude of the right side's terms, and the rounding error that goes with it.
  double magnitude, rounding;
};

/// Throws InvalidArgument, with the place, if f or a boundary value is not finite.
template <class T>
Survey survey(const Device& device, const RightSide<T>& right_side);

/// Gives the nodes on Dirichlet walls their values.
template <class T>
void set_wall_nodes(const Device& device, const RightSide<T>& right_side, Span<T> u);

}  // namespace gridkeel::solvers

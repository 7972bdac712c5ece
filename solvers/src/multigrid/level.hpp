#pragma once

#include <vector>

#include "poisson/equations.hpp"

namespace gridkeel::solvers {

/// One grid of the hierarchy, as a network: (A u)[i] = mass[i] u[i] + the sum over a cell's faces of
/// conductance (u[i] - u beyond), where u is 0 beyond a wall.
template <class T>
struct LevelView {
  GridShape shape;
  bool periodic[3];
  /// 1 along the axes where two cells make one of the next level, else 0.
  int halved[3];
  /// Of the faces across each axis, shaped as the grid with one more along it. Empty if they are all zero.
  Span<T> conductances[3];
  /// Empty without a shift.
  Span<T> mass;

  GK_HD Index face_offset(int axis, Index x, Index y, Index z) const {
    return (z * (shape.y() + (axis == 1 ? 1 : 0)) + y) * (shape.x() + (axis == 0 ? 1 : 0)) + x;
  }
};

/// The levels, from the unknowns of a box down to a single cell.
template <class T>
class Hierarchy {
 public:
  Hierarchy(Device device, const PoissonBox& box);
  void set_coefficient(const Stencil<T>& stencil);

  const std::vector<LevelView<T>>& levels() const { return levels_; }

 private:
  Span<T> allocate(Index count) { return memory_.emplace_back(device_, count); }

  Device device_;
  std::vector<LevelView<T>> levels_;
  /// For each level but the first, axis and face along it: its gap on the level before, over that on this
  /// one.
  std::vector<std::array<Span<const T>, 3>> gap_ratios_;
  std::vector<Buffer<T>> memory_;
};

}  // namespace gridkeel::solvers

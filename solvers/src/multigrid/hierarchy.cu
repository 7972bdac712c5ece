// Cells are joined in twos, and an odd one at the end stays alone. A coarse face has the conductances of its
// fine faces side by side, over its own longer gap: for a smooth coefficient that is the equation on the
// coarse grid, and across a jump it never drops a strong link.

#include <algorithm>
#include <limits>

#include "gridkeel/core/launch.cuh"
#include "multigrid/level.hpp"

namespace gridkeel::solvers {
namespace {

/// Where one axis's cells lie on some level, in the finest spacing.
class Line {
 public:
  explicit Line(const BoxAxis& axis) : axis_(axis) {}

  Index cells() const { return detail::ceil_div(axis_.unknowns, joined_); }
  double spacing() const { return axis_.spacing * static_cast<double>(joined_); }
  void halve() { joined_ *= 2; }
  bool conducts() const {
    return cells() > 1 || axis_.low == Boundary::dirichlet || axis_.high == Boundary::dirichlet;
  }

  /// Between the centres on either side of a face, or between a centre and the wall.
  double gap(Index face) const {
    const double to_wall = axis_.ends_on_walls ? 1 : 0.5;
    const double low = centre(0) + to_wall;
    const double high = static_cast<double>(axis_.unknowns - 1) + to_wall - centre(cells() - 1);
    if (face > 0 && face < cells()) return centre(face) - centre(face - 1);
    return axis_.periodic() ? low + high : (face == 0 ? low : high);
  }

 private:
  double centre(Index cell) const {
    return static_cast<double>(cell * joined_ + std::min((cell + 1) * joined_, axis_.unknowns) - 1) / 2;
  }

  BoxAxis axis_;
  Index joined_ = 1;
};

template <class T>
std::vector<T> gap_ratios(const Line& fine, const Line& coarse, int halved) {
  std::vector<T> ratios(coarse.cells() + 1);
  for (Index face = 0; face <= coarse.cells(); ++face) {
    ratios[face] = static_cast<T>(fine.gap(std::min(face << halved, fine.cells())) / coarse.gap(face));
  }
  return ratios;
}

GridShape faces_across(const GridShape& shape, int axis) {
  return GridShape::generate(3, [&](int other) { return shape[other] + (other == axis ? 1 : 0); });
}

// An equation is multiplied by its cell's volume, which makes the network symmetric.
template <class T>
struct FineConductance {
  Stencil<T> stencil;
  LevelView<T> level;
  int axis;

  GK_HD void operator()(Index x, Index y, Index z) const {
    const GridShape& shape = level.shape;
    const Point p = stencil.box.unknown(detail::smaller(x, shape.x() - 1), detail::smaller(y, shape.y() - 1),
                                        detail::smaller(z, shape.z() - 1));
    const bool is_last = x == shape.x() || y == shape.y() || z == shape.z();
    const double area = stencil.box.volume(p) / stencil.box.axes[axis].width(p.at[axis]);
    level.conductances[axis][level.face_offset(axis, x, y, z)] =
        static_cast<T>(area * stencil.link(p, axis, is_last).conductance);
  }
};

template <class T>
struct FineMass {
  PoissonBox box;
  LevelView<T> level;

  GK_HD void operator()(Index x, Index y, Index z) const {
    level.mass[level.shape.offset(x, y, z)] = static_cast<T>(box.shift * box.volume(box.unknown(x, y, z)));
  }
};

/// Sums the fine faces across `axis` that make up a coarse one, or with no such axis the cells' masses.
template <class T>
struct Coarsen {
  static constexpr int masses = 3;
  LevelView<T> fine, coarse;
  int axis;
  Span<const T> ratios;

  GK_HD void operator()(Index x, Index y, Index z) const {
    const Index at[3] = {x, y, z};
    Index first[3];
    Index end[3];
    GK_UNROLL
    for (int a = 0; a < 3; ++a) {
      first[a] = detail::smaller(at[a] << fine.halved[a], fine.shape[a]);
      end[a] = a == axis ? first[a] + 1 : detail::smaller((at[a] + 1) << fine.halved[a], fine.shape[a]);
    }
    const Span<const T> from = axis == masses ? fine.mass : fine.conductances[axis];
    T sum = 0;
    for (Index k = first[2]; k < end[2]; ++k) {
      for (Index j = first[1]; j < end[1]; ++j) {
        for (Index i = first[0]; i < end[0]; ++i) sum += from[fine.face_offset(axis, i, j, k)];
      }
    }
    const Index to = coarse.face_offset(axis, x, y, z);
    if (axis == masses) {
      coarse.mass[to] = sum;
    } else {
      coarse.conductances[axis][to] = sum * ratios[axis == 0 ? x : (axis == 1 ? y : z)];
    }
  }
};

}  // namespace

// A smoother damps only along the finest axes, so the others wait until those have caught up.
template <class T>
Hierarchy<T>::Hierarchy(Device device, const PoissonBox& box) : device_(std::move(device)) {
  constexpr double about_as_fine = 1.42;
  std::array lines{Line(box.axes[0]), Line(box.axes[1]), Line(box.axes[2])};
  while (true) {
    LevelView<T> level{.shape = {lines[0].cells(), lines[1].cells(), lines[2].cells()}};
    double finest = std::numeric_limits<double>::infinity();
    for (int axis = 0; axis < 3; ++axis) {
      level.periodic[axis] = box.axes[axis].periodic();
      if (lines[axis].conducts())
        level.conductances[axis] = allocate(faces_across(level.shape, axis).count());
      if (lines[axis].cells() > 1) finest = std::min(finest, lines[axis].spacing());
    }
    if (box.shift > 0) level.mass = allocate(level.shape.count());
    LevelView<T>& added = levels_.emplace_back(level);
    if (level.shape.count() == 1) return;

    auto& ratios = gap_ratios_.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const Line fine = lines[axis];
      added.halved[axis] = fine.cells() > 1 && fine.spacing() <= about_as_fine * finest ? 1 : 0;
      if (added.halved[axis] != 0) lines[axis].halve();
      ratios[axis] =
          memory_.emplace_back(upload(device_, gap_ratios<T>(fine, lines[axis], added.halved[axis])));
    }
  }
}

template <class T>
void Hierarchy<T>::set_coefficient(const Stencil<T>& stencil) {
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    const LevelView<T>& level = levels_[i];
    for (int axis = 0; axis < 3; ++axis) {
      if (level.conductances[axis].empty()) continue;
      const GridShape faces = faces_across(level.shape, axis);
      i == 0 ? for_each(device_, faces, FineConductance<T>{stencil, level, axis})
             : for_each(device_, faces, Coarsen<T>{levels_[i - 1], level, axis, gap_ratios_[i - 1][axis]});
    }
    if (level.mass.empty()) continue;
    i == 0 ? for_each(device_, level.shape, FineMass<T>{stencil.box, level})
           : for_each(device_, level.shape, Coarsen<T>{levels_[i - 1], level, Coarsen<T>::masses});
  }
}

template class Hierarchy<float>;
template class Hierarchy<double>;

}  // namespace gridkeel::solvers

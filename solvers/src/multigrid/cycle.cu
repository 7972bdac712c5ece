// The smoother is Jacobi with Chebyshev's weights. Unlike red-black Gauss-Seidel it uses every byte that it
// loads, and needs no special case where a periodic axis is odd. The residual is summed into the coarse cells
// as it is computed, and the correction added as the next step reads u, so neither takes a pass of its own.

#include "multigrid/cycle.hpp"

#include <cmath>
#include <numbers>

#include "gridkeel/core/launch.cuh"

namespace gridkeel::solvers {
namespace {

/// Before the coarse correction, and again after it. The coarser grids cost little, and smoothing them more
/// keeps the number of levels from counting.
constexpr int finest_steps = 2;
constexpr int coarser_steps = 4;

/// The eigenvalues of D^-1 A reach 2, and the coarse grid takes those below `lowest`.
double smoothing_weight(int step, int steps) {
  const double lowest = 1.1 / steps;
  constexpr double highest = 2;
  const double angle = std::numbers::pi * (step + 0.5) / steps;
  return 2 / (highest + lowest + (highest - lowest) * std::cos(angle));
}

struct Cell {
  Index x, y, z, offset;
};

template <class T>
struct Zero {
  GK_HD T operator()(const Cell& /*cell*/) const { return 0; }
};

template <class T>
struct Stored {
  Span<const T> u;
  GK_HD T operator()(const Cell& cell) const { return u[cell.offset]; }
};

template <class T>
struct Corrected {
  Span<const T> u, correction;
  GridShape coarse;
  int halved[3];

  GK_HD T operator()(const Cell& cell) const {
    return u[cell.offset] +
           correction[coarse.offset(cell.x >> halved[0], cell.y >> halved[1], cell.z >> halved[2])];
  }
};

template <class T>
struct Row {
  T own, product, diagonal;
};

template <class T, class Field>
GK_HD Row<T> row_of(const LevelView<T>& level, const Field& u, const Cell& cell) {
  const GridShape& shape = level.shape;
  const T own = u(cell);
  const T mass = level.mass.empty() ? 0 : level.mass[cell.offset];
  Row<T> row{own, mass * own, mass};
  GK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (level.conductances[axis].empty()) continue;
    const Index at = axis == 0 ? cell.x : (axis == 1 ? cell.y : cell.z);
    const Index stride = axis == 0 ? 1 : (axis == 1 ? shape.x() : shape.x() * shape.y());
    const Index low_face = level.face_offset(axis, cell.x, cell.y, cell.z);
    GK_UNROLL
    for (int side = 0; side < 2; ++side) {
      // At a wall the far end is read and not used, so that no load waits behind a branch.
      const bool at_end = at == (side == 0 ? 0 : shape[axis] - 1);
      const Index step = (side == 0 ? -1 : 1) * (at_end ? 1 - shape[axis] : 1);
      const T beyond = u({cell.x + (axis == 0 ? step : 0), cell.y + (axis == 1 ? step : 0),
                          cell.z + (axis == 2 ? step : 0), cell.offset + step * stride});
      const T conductance = level.conductances[axis][low_face + side * stride];
      row.product += conductance * (own - (at_end && !level.periodic[axis] ? 0 : beyond));
      row.diagonal += conductance;
    }
  }
  return row;
}

template <class T>
struct Multiply {
  LevelView<T> level;
  Stored<T> u;
  Span<T> product;

  GK_HD void operator()(Index x, Index y, Index z) const {
    const Index offset = level.shape.offset(x, y, z);
    product[offset] = row_of(level, u, {x, y, z, offset}).product;
  }
};

// u + weight D^-1 (b - A u). Only a last cell that is joined to nothing has D = 0.
template <class T, class Field>
struct Relax {
  LevelView<T> level;
  Field u;
  Span<const T> b;
  T weight;
  Span<T> relaxed;

  GK_HD void operator()(Index x, Index y, Index z) const {
    const Index offset = level.shape.offset(x, y, z);
    const T wanted = b[offset];
    const Row<T> row = row_of(level, u, {x, y, z, offset});
    relaxed[offset] = row.diagonal > 0 ? row.own + weight * (wanted - row.product) / row.diagonal : 0;
  }
};

template <class T>
struct RestrictResidual {
  LevelView<T> fine;
  Stored<T> u;
  Span<const T> b;
  GridShape coarse;
  Span<T> coarse_b;

  GK_HD void operator()(Index x, Index y, Index z) const {
    const auto end = [this](int axis, Index at) {
      return detail::smaller((at + 1) << fine.halved[axis], fine.shape[axis]);
    };
    T sum = 0;
    for (Index k = z << fine.halved[2]; k < end(2, z); ++k) {
      for (Index j = y << fine.halved[1]; j < end(1, y); ++j) {
        for (Index i = x << fine.halved[0]; i < end(0, x); ++i) {
          const Index offset = fine.shape.offset(i, j, k);
          sum += b[offset] - row_of(fine, u, {i, j, k, offset}).product;
        }
      }
    }
    coarse_b[coarse.offset(x, y, z)] = sum;
  }
};

}  // namespace

template <class T>
void multiply(const Device& device, const LevelView<T>& level, Span<const T> x, Span<T> y) {
  for_each(device, level.shape, Multiply<T>{level, {x}, y});
}

template <class T>
Cycle<T>::Cycle(Device device, std::vector<LevelView<T>> levels)
    : device_(std::move(device)), levels_(std::move(levels)) {
  for (const LevelView<T>& level : levels_) {
    const Index own = vectors_.empty() ? 0 : level.shape.count();  // The finest are the caller's.
    vectors_.push_back({{device_, level.shape.count()}, {device_, own}, {device_, own}});
  }
}

template <class T>
void Cycle<T>::run_from(std::size_t level, Span<const T> b, Span<T> u) {
  const LevelView<T>& fine = levels_[level];
  // The steps write to the spare vector and to u in turn, and are even in number.
  Span<T> next = level + 1 == levels_.size() ? u : vectors_[level].spare.span();
  Span<T> latest = u;
  const auto relax = [&]<class Field>(const Field& field, double weight) {
    for_each(device_, fine.shape, Relax<T, Field>{fine, field, b, static_cast<T>(weight), next});
    std::swap(next, latest);
  };
  if (level + 1 == levels_.size()) return relax(Zero<T>{}, 1);

  const int steps = level == 0 ? finest_steps : coarser_steps;
  relax(Zero<T>{}, smoothing_weight(0, steps));
  for (int step = 1; step < steps; ++step) relax(Stored<T>{latest}, smoothing_weight(step, steps));

  const GridShape& coarse = levels_[level + 1].shape;
  Vectors& below = vectors_[level + 1];
  for_each(device_, coarse, RestrictResidual<T>{fine, {latest}, b, coarse, below.b});
  run_from(level + 1, below.b, below.u);

  relax(Corrected<T>{latest, below.u, coarse, {fine.halved[0], fine.halved[1], fine.halved[2]}},
        smoothing_weight(0, steps));
  for (int step = 1; step < steps; ++step) relax(Stored<T>{latest}, smoothing_weight(step, steps));
}

#define GK_INSTANTIATE(T)                                                             \
  template void multiply(const Device&, const LevelView<T>&, Span<const T>, Span<T>); \
  template class Cycle<T>
GK_INSTANTIATE(float);
GK_INSTANTIATE(double);

}  // namespace gridkeel::solvers

#include "gridkeel/core/reduce.cuh"
#include "poisson/equations.hpp"

namespace gridkeel::solvers {
namespace {

struct Squares {
  double residual, right_side;
  GK_HD Squares operator+(Squares other) const {
    return {residual + other.residual, right_side + other.right_side};
  }
};

template <class T>
struct SquareResidual {
  RightSide<T> right_side;
  Span<const T> u;
  double mean;
  /// What the terms are divided by, so that their squares stay in range.
  double unit;

  GK_HD Squares operator()(Index number) const {
    const PoissonBox& box = right_side.stencil.box;
    const Point p = box.unknown(number);
    const double own = u[p.offset];
    double left = -box.shift * own;
    GK_UNROLL
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      const Link link = right_side.stencil.link(p, axis, side % 2 == 1);
      const double beyond = link.neighbour == Link::wall ? 0 : u[link.neighbour];
      left += link.conductance * (beyond - own) / box.axes[axis].width(p.at[axis]);
    }
    const double right = right_side(p) - mean;
    return {abs2((right - left) / unit), abs2(right / unit)};
  }
};

}  // namespace

template <class T>
double poisson_residual(const Device& device, const PoissonProblem& problem,
                        std::type_identity_t<Span<const T>> f, std::type_identity_t<Span<const T>> u,
                        const BoundaryValues<T>& values, std::type_identity_t<Span<const T>> coefficient) {
  const Stencil<T> stencil{make_box<T>(problem), coefficient};
  check_coefficient(device, stencil);
  const RightSide<T> right_side = make_right_side(device, stencil, f, values);
  detail::check_span(device, u, f.size(), "u");
  const Survey seen = survey(device, right_side);
  const double unit = seen.magnitude > 0 ? seen.magnitude : 1;
  const auto count = static_cast<double>(stencil.box.unknowns());
  const Squares squares = transform_reduce(device, stencil.box.unknowns(), Squares{0, 0}, Plus{},
                                           SquareResidual<T>{right_side, u, seen.balance.mean, unit});
  if (squares.residual == 0) return 0;
  // Of a constant f the balance leaves only rounding error, so f itself is the measure.
  const bool cancelled = squares.right_side < count * abs2(seen.rounding / unit);
  return std::sqrt(squares.residual / (cancelled ? count : squares.right_side));
}

#define GK_INSTANTIATE(T)                                                                                 \
  template double poisson_residual<T>(const Device&, const PoissonProblem&, Span<const T>, Span<const T>, \
                                      const BoundaryValues<T>&, Span<const T>)
GK_INSTANTIATE(float);
GK_INSTANTIATE(double);

}  // namespace gridkeel::solvers

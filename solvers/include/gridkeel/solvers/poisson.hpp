#pragma once

// div(a grad u) - shift u = f on a box of 1 to 3 axes, in float or double, by the 3-, 5- or 7-point stencil.
// Arrays have the grid's shape, with x fastest. docs/poisson.md states the discrete equations.

#include <array>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "gridkeel/core/boundary.hpp"
#include "gridkeel/core/device.hpp"
#include "gridkeel/core/grid_shape.hpp"

namespace gridkeel::solvers {

enum class Centring : std::uint8_t {
  /// Values lie at the cells' centres, so a wall is half a spacing beyond the last.
  cell,
  /// The first and last values lie on the walls. On a Dirichlet wall f is not read, and u is set to the
  /// wall's
  /// value. A periodic axis does not repeat its first value.
  node,
};

struct PoissonProblem {
  GridShape shape;
  Boundaries boundaries{};
  std::array<double, 3> spacing{1, 1, 1};
  Centring centring = Centring::cell;
  /// Multigrid needs 0 or more.
  double shift = 0;
};

/// With no Dirichlet face and no shift, a solution exists only if f balances the flux through the walls. The
/// solvers then take `mean` out of f, and give the u of mean zero. A node on a wall counts half in a mean.
struct [[nodiscard]] Balance {
  /// The mean of f, less the outward flux over the box's volume. 0 for a problem that needs no balance.
  double mean = 0;
  /// Whether `mean` is no more than rounding error.
  bool balanced = true;
};

/// The direct solver, for a = 1: Fourier, cosine and sine transforms, exact to rounding.
template <class T>
class PoissonPlan {
 public:
  PoissonPlan(const Device& device, const PoissonProblem& problem);
  PoissonPlan(PoissonPlan&&) noexcept;
  PoissonPlan& operator=(PoissonPlan&&) noexcept;
  ~PoissonPlan();

  /// Waits for a look at f and the values, and refuses them if one is not finite; then enqueues the solve. f
  /// and u may be the same array.
  Balance solve(Span<const T> f, Span<T> u, const BoundaryValues<T>& values = {});
  /// The same without that look, so that it never waits.
  void enqueue(Span<const T> f, Span<T> u, const BoundaryValues<T>& values = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// The norm of the equations' residual, over that of their right side: f with the boundary values' terms,
/// less Balance::mean. An empty `coefficient` means a = 1.
template <class T>
double poisson_residual(const Device& device, const PoissonProblem& problem,
                        std::type_identity_t<Span<const T>> f, std::type_identity_t<Span<const T>> u,
                        const BoundaryValues<T>& values = {},
                        std::type_identity_t<Span<const T>> coefficient = {});

}  // namespace gridkeel::solvers

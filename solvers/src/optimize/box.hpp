#pragma once

#include <cmath>
#include <limits>
#include <string_view>

#include "gridkeel/solvers/bounds.hpp"
#include "optimize/totals.hpp"

namespace gridkeel::solvers {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Bounds as a kernel reads them.
template <class T>
struct Box {
  /// Null where one number serves all variables.
  const T* lowers = nullptr;
  const T* uppers = nullptr;
  T common_lower = -infinity;
  T common_upper = infinity;

  GK_HD T lower(Index i) const { return lowers != nullptr ? lowers[i] : common_lower; }
  GK_HD T upper(Index i) const { return uppers != nullptr ? uppers[i] : common_upper; }
  GK_HD bool confines() const {
    return lowers != nullptr || uppers != nullptr || common_lower > -infinity || common_upper < infinity;
  }

  /// Even NaN goes to a bound.
  GK_HD T clamp(Index i, T x) const { return x >= lower(i) ? detail::smaller(x, upper(i)) : lower(i); }

  /// The bound that a move of this sign runs into.
  GK_HD T ahead(Index i, T move) const { return move > 0 ? upper(i) : lower(i); }

  /// |g|, or 0 where a finite g presses x against a bound.
  GK_HD double free_gradient(Index i, T x, T g) const {
    const double size = std::fabs(static_cast<double>(g));
    return x == ahead(i, -g) && size < infinity ? 0 : size;
  }
};

template <class T>
struct BoxOps {
  /// Throws InvalidArgument, naming the caller and the first offender, unless the box holds a point and the
  /// nearest one to x is finite.
  static Box<T> checked(Totals& totals, const Bounds<T>& bounds, Span<const T> x, std::string_view caller);
  /// The nearest point of the box. The two spans may be the same.
  static void project(const Device& device, const Box<T>& box, Span<const T> x, Span<T> nearest);
  /// Box::free_gradient() of each variable.
  static void free_gradient(const Device& device, const Box<T>& box, Span<const T> x, Span<const T> g,
                            Span<T> sizes);
  /// The largest of those.
  static double gradient_norm(Totals& totals, const Box<T>& box, Span<const T> x, Span<const T> g);
};

}  // namespace gridkeel::solvers

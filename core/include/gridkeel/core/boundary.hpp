#pragma once

// What holds on the faces of a box. Axis 0 is x, the fastest in memory.

#include <array>
#include <cstdint>

#include "gridkeel/core/span.hpp"

namespace gridkeel {

enum class Boundary : std::uint8_t {
  dirichlet,  ///< The value is given.
  neumann,    ///< The derivative along the outward normal is given, times the coefficient if there is one.
  periodic,   ///< On both faces of an axis, or on neither.
};

struct AxisBoundaries {
  Boundary low = Boundary::dirichlet;
  Boundary high = Boundary::dirichlet;
};

using Boundaries = std::array<AxisBoundaries, 3>;

constexpr Boundaries on_every_face(Boundary kind) { return {{{kind, kind}, {kind, kind}, {kind, kind}}}; }

/// What a face is given: `constant`, plus `values` unless that is empty.
template <class T>
struct FaceValues {
  double constant = 0;
  /// Shaped as the grid without the face's axis, and not owned.
  Span<const T> values;
};

template <class T>
struct AxisValues {
  FaceValues<T> low, high;
};

template <class T>
using BoundaryValues = std::array<AxisValues<T>, 3>;

}  // namespace gridkeel

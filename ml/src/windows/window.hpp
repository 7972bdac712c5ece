#pragma once

// A window that slides over a plane, for convolution and pooling. There are always three axes, slowest first,
// and those that a call lacks have one place.

#include "tensor/checks.hpp"
#include "tensor/divisor.hpp"

namespace gridkeel::ml {

constexpr int plane_axes = 3;
/// Above every length along an axis, so that the sum of two fits an int.
constexpr int axis_limit = 1 << 30;

struct Point {
  int at[plane_axes];

  GK_HD int& operator[](int axis) { return at[axis]; }
  GK_HD int operator[](int axis) const { return at[axis]; }
};

/// Counts the points of a box in C order.
struct BoxOrder {
  Divisor extents[plane_axes];

  /// Leaves in `number` how many whole boxes come before the point.
  template <class Number>
  GK_HD Point take_from(Number& number) const {
    Point point;
    GK_UNROLL
    for (int axis = plane_axes - 1; axis >= 0; --axis) point[axis] = extents[axis].take_from(number);
    return point;
  }

  GK_HD Index index_of(const Point& point) const {
    return (Index{point[0]} * extents[1].value() + point[1]) * extents[2].value() + point[2];
  }
  GK_HD Index count() const { return Index{extents[0].value()} * extents[1].value() * extents[2].value(); }
};

/// Tap t of output o reads input o stride - padding + t dilation. The padding may be negative.
struct WindowAxis {
  int inputs = 1, outputs = 1, taps = 1, stride = 1, padding = 0, dilation = 1;

  GK_HD int start(int output) const { return output * stride - padding; }
  GK_HD int reach() const { return (taps - 1) * dilation; }
  GK_HD bool holds(int input) const { return static_cast<unsigned>(input) < static_cast<unsigned>(inputs); }
};

struct Window {
  /// How many of the last axes the call has.
  int rank = 0;
  WindowAxis axes[plane_axes];
  BoxOrder inputs, outputs, taps;

  void set_axis(int axis, const WindowAxis& sizes) {
    axes[axis] = sizes;
    inputs.extents[axis] = Divisor(sizes.inputs);
    outputs.extents[axis] = Divisor(sizes.outputs);
    taps.extents[axis] = Divisor(sizes.taps);
  }

  /// {batch, channels}, then the output's plane.
  std::vector<Index> output_extents(Index batch, Index channels) const;
};

/// What convolution's and pooling's options come to. Each list has an entry for each axis, or one for all.
struct WindowOptions {
  const std::vector<Index>&taps, &stride, &padding, &padding_after, &dilation;
  bool rounds_up = false;
};

/// Checks the options against x [batch, channels, ...].
Window plan_window(const TensorChecks& check, const std::vector<Index>& x, const WindowOptions& options);

/// [first, second, ...] with three axes after the second.
TensorView with_three_axes(const ConstTensorView& tensor);

}  // namespace gridkeel::ml

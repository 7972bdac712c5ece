#pragma once

// A window that slides over a plane, for convolution and pooling. There are always three axes, slowest first,
// and those that a call lacks have one place.

#include "tensor/checks.hpp"
#include "tensor/code_size.hpp"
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

/// Points from `first` to before `end`, in C order.
struct Range {
  Point first, end;

  /// Calls body(point, load(point)), with so many loads under way at a time.
  template <int Batch, class Load, class Body>
  GK_HD void for_each(const Load& load, const Body& body) const {
    GK_NO_UNROLL
    for (int plane = first[0]; plane < end[0]; ++plane) {
      GK_NO_UNROLL
      for (int row = first[1]; row < end[1]; ++row) {
        GK_NO_UNROLL
        for (int column = first[2]; column < end[2]; column += Batch) {
          decltype(load(first)) loaded[Batch] = {};
          GK_UNROLL
          for (int i = 0; i < Batch; ++i) {
            if (i == 0 || column + i < end[2]) loaded[i] = load(Point{plane, row, column + i});
          }
          GK_UNROLL
          for (int i = 0; i < Batch; ++i) {
            if (i == 0 || column + i < end[2]) body(Point{plane, row, column + i}, loaded[i]);
          }
        }
      }
    }
  }

  template <class Body>
  GK_HD void for_each(const Body& body) const {
    for_each<1>([](const Point& /*point*/) { return 0; },
                [&](const Point& point, int /*nothing*/) { body(point); });
  }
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

  GK_HD Point input_of(const Point& output, const Point& tap) const {
    Point input;
    GK_UNROLL
    for (int i = 0; i < plane_axes; ++i) input[i] = axes[i].start(output[i]) + tap[i] * axes[i].dilation;
    return input;
  }

  /// Those of an output that are not in the padding.
  GK_HD Range taps_inside(const Point& output) const {
    Range range;
    GK_UNROLL
    for (int i = 0; i < plane_axes; ++i) {
      const WindowAxis& axis = axes[i];
      int first = 0, end = axis.taps;
      GK_NO_UNROLL
      while (first < end && axis.start(output[i]) + first * axis.dilation < 0) ++first;
      GK_NO_UNROLL
      while (first < end && axis.start(output[i]) + (end - 1) * axis.dilation >= axis.inputs) --end;
      range.first[i] = first;
      range.end[i] = end;
    }
    return range;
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

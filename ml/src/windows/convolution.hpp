#pragma once

// A convolution whose arguments have been checked, as every back end takes it. A pixel is a point of a plane
// in one sample, and the tensors are packed:
//
//     x        [input pixel, group, channel]
//     y        [output pixel, group, filter]
//     weight   [group, filter, tap, channel]
//
// So in each group y is a product: of a matrix with a row for each output pixel and a column for each tap and
// channel, which is never stored whole, with the transpose of the weight.

#include "gemm/product.hpp"
#include "gridkeel/ml/convolution.hpp"
#include "windows/window.hpp"

namespace gridkeel::ml {

struct Convolution {
  Window window;
  ElementType type;
  Index batch;
  /// The channels and the filters are a group's.
  int groups, channels, filters;

  /// Of the output.
  GK_HD Index pixels() const { return batch * window.outputs.count(); }
  GK_HD int taps() const { return static_cast<int>(window.taps.count()); }
  GK_HD int columns() const { return taps() * channels; }

  /// A row's or a column's part of where an element of that matrix lies in x.
  struct Position {
    Index offset;
    Point point;
  };
  static constexpr int nowhere = -axis_limit;

  /// Any beyond the last holds zeros.
  GK_HD Position row(Index pixel, int group) const {
    Point point = window.outputs.take_from(pixel);
    GK_UNROLL
    for (int axis = 0; axis < plane_axes; ++axis) point[axis] = window.axes[axis].start(point[axis]);
    const Index offset =
        ((pixel * window.inputs.count() + window.inputs.index_of(point)) * groups + group) * channels;
    if (pixel >= batch) point[0] = nowhere;
    return {offset, point};
  }

  GK_HD Position column(int tap, int channel) const {
    Point point = window.taps.take_from(tap);
    GK_UNROLL
    for (int axis = 0; axis < plane_axes; ++axis) point[axis] *= window.axes[axis].dilation;
    const Index offset = window.inputs.index_of(point) * groups * channels + channel;
    if (tap > 0) point[0] = nowhere;
    return {offset, point};
  }

  /// False in the padding.
  GK_HD bool is_in_x(const Position& of_row, const Position& of_column) const {
    bool is_inside = true;
    GK_UNROLL
    for (int axis = 0; axis < plane_axes; ++axis)
      is_inside &= window.axes[axis].holds(of_row.point[axis] + of_column.point[axis]);
    return is_inside;
  }
};

struct ForwardPass : Convolution {
  const void *x, *weight;
  void* y;
  /// As [group, any row, filter], or no data.
  Matrices bias;

  /// Without its A.
  Product product() const {
    return {.batches = groups,
            .rows = pixels(),
            .columns = filters,
            .depth = columns(),
            .b = {const_cast<void*>(weight), type, Index{filters} * columns(), 1, columns()},
            .c = {y, type, filters, Index{groups} * filters, 1},
            .alpha = 1,
            .bias = bias};
  }
};

/// The weight's gradient, in float.
struct WeightSums {
  Buffer<float> memory;
  /// Of the group, the filter, the tap and the channel.
  Index strides[4];

  /// In the weight's order, with room for `tap_pitch` channels.
  static WeightSums packed(const Device& device, const Convolution& sizes, Index tap_pitch) {
    const Index row = sizes.taps() * tap_pitch, matrix = sizes.filters * row;
    return {Buffer<float>(device, sizes.groups * matrix), {matrix, row, tap_pitch, 1}};
  }
};

struct WeightPass : Convolution {
  const void *x, *y_gradient;

  /// The transpose of y's gradient times the matrix of windows, without that B. The sums are packed.
  Product product(WeightSums& sums) const {
    return {.batches = groups,
            .rows = filters,
            .columns = sums.strides[1],
            .depth = pixels(),
            .a = {const_cast<void*>(y_gradient), type, filters, 1, Index{groups} * filters},
            .c = {sums.memory.data(), ElementType::float32, sums.strides[0], sums.strides[1], 1},
            .alpha = 1};
  }
};

void convolve_on_cpu(const Device& device, const ForwardPass& pass);
WeightSums correlate_on_cpu(const Device& device, const WeightPass& pass);

/// For groups too small to be worth a product.
void convolve_directly(const Device& device, const ForwardPass& pass);
WeightSums correlate_directly(const Device& device, const WeightPass& pass);

bool suits_winograd(const Convolution& convolution);
void convolve_by_winograd(const Device& device, const ForwardPass& pass);

// A build with CUDA has the rest. They need rows of x, of the weight and of y's gradient that start at
// multiples of 16 bytes.
void convolve_in_warps(const Device& device, const ForwardPass& pass);
WeightSums correlate_in_warps(const Device& device, const WeightPass& pass);

bool suits_hopper(const Device& device, const Convolution& convolution);
void convolve_on_hopper(const Device& device, const ForwardPass& pass);
WeightSums correlate_on_hopper(const Device& device, const WeightPass& pass);

}  // namespace gridkeel::ml

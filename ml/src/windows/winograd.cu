// Winograd's F(4 x 4, 3 x 3): a tile of 4 x 4 outputs is A' [(G w G') . (B' x B)] A, for the 6 x 6 inputs x
// that it reads. The sum over the channels moves inside the brackets, and makes 36 matrix products with a
// quarter of the plain sum's multiplications.

#include "gridkeel/core/launch.cuh"
#include "gridkeel/ml/gemm.hpp"
#include "tensor/code_size.hpp"
#include "tensor/scratch.hpp"
#include "windows/convolution.hpp"

namespace gridkeel::ml {
namespace {

constexpr int tile_side = 4, taps = 3, nodes = tile_side + taps - 1, products = nodes * nodes;

template <int Rows, int Columns>
struct Small {
  float at[Rows][Columns];
};

struct Transforms {
  Small<nodes, nodes> input;       ///< B'
  Small<nodes, taps> weight;       ///< G
  Small<tile_side, nodes> output;  ///< A'
};

/// Toom and Cook's, from polynomials' values at five points and at infinity. These points lose fewer digits
/// than the usual 0, 1, -1, 2, -2.
GK_HD constexpr Transforms make_transforms() {
  constexpr int finite = nodes - 1;
  constexpr double points[finite] = {0, 1, -1, 0.5, -2};
  Transforms made{};
  for (int node = 0; node < nodes; ++node) {
    // The polynomial that is 0 at the other finite points, and its value at this one.
    double coefficients[nodes] = {1}, value = 1;
    for (int other = 0; other < finite; ++other) {
      if (other == node) continue;
      for (int i = finite; i >= 0; --i)
        coefficients[i] = (i > 0 ? coefficients[i - 1] : 0) - points[other] * coefficients[i];
      if (node < finite) value *= points[node] - points[other];
    }
    for (int i = 0; i < nodes; ++i) made.input.at[node][i] = static_cast<float>(coefficients[i]);
    double power = 1;
    for (int i = 0; i < tile_side && node < finite; power *= points[node], ++i) {
      made.output.at[i][node] = static_cast<float>(power);
      if (i < taps) made.weight.at[node][i] = static_cast<float>(power / value);
    }
  }
  made.weight.at[finite][taps - 1] = made.output.at[tile_side - 1][finite] = 1;
  return made;
}

/// (M X)', without the products by 0.
template <int Rows, int Terms, int Columns>
GK_HD Small<Columns, Rows> transposed_product(const Small<Rows, Terms>& m, const Small<Terms, Columns>& x) {
  Small<Columns, Rows> result{};
  GK_UNROLL
  for (int i = 0; i < Rows * Terms; ++i) {
    const float factor = m.at[i / Terms][i % Terms];
    if (factor == 0) continue;
    GK_UNROLL
    for (int column = 0; column < Columns; ++column)
      result.at[column][i / Terms] += factor * x.at[i % Terms][column];
  }
  return result;
}

/// M X M'.
template <int Rows, int Terms>
GK_HD Small<Rows, Rows> sandwich(const Small<Rows, Terms>& m, const Small<Terms, Terms>& x) {
  return transposed_product(m, transposed_product(m, x));
}

/// [product, group, row, column], as gemm() takes it.
struct Factors {
  float* data;
  Index product_stride, group_stride, row_stride;

  explicit Factors(const TensorView& batch)
      : data(static_cast<float*>(batch.data())),
        product_stride(batch.extent(0) / products * batch.stride(0)),
        group_stride(batch.stride(0)),
        row_stride(batch.stride(1)) {}

  GK_HD float* first(Index group, Index row, Index column) const {
    return data + group * group_stride + row * row_stride + column;
  }

  GK_HD void store(Index group, Index row, Index column, const Small<nodes, nodes>& values) const {
    GK_UNROLL
    for (int i = 0; i < products; ++i)
      first(group, row, column)[i * product_stride] = values.at[i / nodes][i % nodes];
  }
};

struct TransformWeight {
  ForwardPass pass;
  Factors transformed;

  GK_LONG_ITEM void operator()(Index channel, Index filter, Index group) const {
    constexpr Transforms transforms = make_transforms();
    const float* from =
        static_cast<const float*>(pass.weight) + (group * pass.filters + filter) * pass.columns() + channel;
    Small<taps, taps> weight;
    GK_UNROLL
    for (int i = 0; i < taps * taps; ++i) weight.at[i / taps][i % taps] = from[Index{i} * pass.channels];
    transformed.store(group, filter, channel, sandwich(transforms.weight, weight));
  }
};

/// Some of the tiles, with their inputs or their outputs.
struct Tiles {
  ForwardPass pass;
  BoxOrder order;
  Index first;
  Factors transformed;

  struct Corner {
    Index sample;
    int top, left;
  };
  GK_HD Corner corner(Index tile) const {
    Index sample = first + tile;
    const Point point = order.take_from(sample);
    return {sample, point[1] * tile_side, point[2] * tile_side};
  }
};

struct TransformInputs : Tiles {
  GK_LONG_ITEM void operator()(Index channel, Index tile, Index group) const {
    constexpr Transforms transforms = make_transforms();
    const WindowAxis &down = pass.window.axes[1], &across = pass.window.axes[2];
    const Corner at = corner(tile);
    const Index pitch = Index{pass.groups} * pass.channels;
    Small<nodes, nodes> x;
    GK_UNROLL
    for (int i = 0; i < products; ++i) {
      const int row = at.top - down.padding + i / nodes, column = at.left - across.padding + i % nodes;
      const Index offset = ((at.sample * down.inputs + row) * across.inputs + column) * pitch +
                           group * pass.channels + channel;
      x.at[i / nodes][i % nodes] =
          down.holds(row) && across.holds(column) ? static_cast<const float*>(pass.x)[offset] : 0;
    }
    transformed.store(group, tile, channel, sandwich(transforms.input, x));
  }
};

struct TransformOutputs : Tiles {
  GK_LONG_ITEM void operator()(Index filter, Index tile, Index group) const {
    constexpr Transforms transforms = make_transforms();
    const int rows = pass.window.axes[1].outputs, columns = pass.window.axes[2].outputs;
    Small<nodes, nodes> sums;
    GK_UNROLL
    for (int i = 0; i < products; ++i)
      sums.at[i / nodes][i % nodes] = transformed.first(group, tile, filter)[i * transformed.product_stride];
    const Small<tile_side, tile_side> y = sandwich(transforms.output, sums);
    const float bias = pass.bias ? pass.bias.load<float>(group, 0, filter) : 0;
    const Corner at = corner(tile);
    GK_UNROLL
    for (int i = 0; i < tile_side * tile_side; ++i) {
      const int row = at.top + i / tile_side, column = at.left + i % tile_side;
      const Index offset =
          (((at.sample * rows + row) * columns + column) * pass.groups + group) * pass.filters + filter;
      if (row < rows && column < columns)
        static_cast<float*>(pass.y)[offset] = y.at[i / tile_side][i % tile_side] + bias;
    }
  }
};

}  // namespace

bool suits_winograd(const Convolution& convolution) {
  // With fewer, the transforms cost more than they save.
  constexpr int least_channels = 16;
  const auto fits = [](const WindowAxis& axis) {
    return axis.taps == taps && axis.stride == 1 && axis.dilation == 1;
  };
  const Window& window = convolution.window;
  return convolution.type == ElementType::float32 && window.rank == 2 && fits(window.axes[1]) &&
         fits(window.axes[2]) && std::min(convolution.channels, convolution.filters) >= least_channels;
}

void convolve_by_winograd(const Device& device, const ForwardPass& pass) {
  constexpr Index most_scratch_floats = Index{1} << 26;
  BoxOrder order;
  for (const int axis : {1, 2})
    order.extents[axis] = Divisor((pass.window.axes[axis].outputs + tile_side - 1) / tile_side);
  const Index batch = Index{products} * pass.groups, tiles = pass.batch * order.count();
  const Index chunks = detail::ceil_div(tiles * batch * (pass.channels + pass.filters), most_scratch_floats),
              chunk = detail::ceil_div(tiles, chunks);
  const ScratchTensor weight(device, pass.type, {batch, pass.filters, pass.channels}),
      inputs(device, pass.type, {batch, chunk, pass.channels}),
      outputs(device, pass.type, {batch, chunk, pass.filters});
  constexpr LaunchOptions launch{.grain = 256};
  for_each(device, GridShape(pass.channels, pass.filters, pass.groups),
           TransformWeight{pass, Factors(weight.view())}, launch);
  for (Index first = 0; first < tiles; first += chunk) {
    const Index count = std::min(chunk, tiles - first);
    for_each(device, GridShape(pass.channels, count, pass.groups),
             TransformInputs{{pass, order, first, Factors(inputs.view())}}, launch);
    gemm(device, inputs.view().window(1, 0, count), weight.view().transposed(),
         outputs.view().window(1, 0, count));
    for_each(device, GridShape(pass.filters, count, pass.groups),
             TransformOutputs{{pass, order, first, Factors(outputs.view())}}, launch);
  }
}

}  // namespace gridkeel::ml

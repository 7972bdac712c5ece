// Implicit GEMM on Hopper: the product's kernel, with a producer that asks the copy engine for windows. In
// its im2col mode that walks 64 output pixels through rows and samples, and brings 64 channels of one tap for
// each, with zeros for the padding. So each tap has a whole number of boxes, and the last may be part empty.

#include "cuda/gemm/tensor_core_launch.cuh"
#include "cuda/windows/window_map.hpp"

namespace gridkeel::ml {

using namespace hopper;

/// Not in the unnamed namespace, where a build for other GPUs would warn that its functions are unused.
struct WindowJob : GemmJob {
  CUtensorMap x;
  Convolution sizes;
  Divisor tap_boxes;

  /// A box's columns.
  struct Taps {
    int tap, channel;
    Point offsets;
  };

  /// One beyond the last has its channels outside every tensor, so it holds zeros.
  __device__ Taps taps_at(int column) const {
    int tap = column / slab_columns;
    const int channel = tap_boxes.take_from(tap) * slab_columns;
    int laps = tap;
    Point offsets = sizes.window.taps.take_from(laps);
#pragma unroll
    for (int axis = 0; axis < plane_axes; ++axis) offsets[axis] *= sizes.window.axes[axis].dilation;
    return {tap, laps == 0 ? channel : axis_limit, offsets};
  }

  /// A box's rows.
  struct Pixels {
    int sample;
    Point start;
  };

  __device__ Pixels pixels_at(int pixel) const {
    Point start = sizes.window.outputs.take_from(pixel);
#pragma unroll
    for (int axis = 0; axis < plane_axes; ++axis) start[axis] = sizes.window.axes[axis].start(start[axis]);
    return {pixel, start};
  }

  __device__ void load_windows(Box& to, const Pixels& rows, const Taps& columns, int group,
                               Barrier& done) const {
    load_window_box(&to, x, sizes.window.rank, rows.sample, rows.start.at, columns.offsets.at,
                    group * sizes.channels + columns.channel, done);
  }
};

namespace {

/// A is the windows, and the blocks of a pair share the weight.
struct ForwardFeed {
  using Job = WindowJob;

  template <class Body>
  __device__ static void with_runs(const Job& /*job*/, const Body& body) {
    body(AlongRows{}, AlongRows{});
  }

  template <class Stage>
  __device__ static void load(const Job& job, Stage& stage, Corner tile, int term, Barrier& done) {
    const Job::Taps columns = job.taps_at(term);
    for_each_box(stage.a, tile.row, [&](Box& box, int pixel, bool /*is_own*/) {
      job.load_windows(box, job.pixels_at(pixel), columns, tile.batch, done);
    });
    for_each_box(stage.b, tile.column, [&](Box& box, int filter, bool is_own) {
      if (is_own)
        load_box_for_pair(&box, job.b.tensor, {tile.batch, columns.tap, filter, columns.channel}, done);
    });
  }
};

/// B is the windows, whose pixels are the terms, and the blocks share y's gradient.
struct WeightFeed {
  using Job = WindowJob;

  template <class Body>
  __device__ static void with_runs(const Job& /*job*/, const Body& body) {
    body(DownColumns{}, DownColumns{});
  }

  template <class Stage>
  __device__ static void load(const Job& job, Stage& stage, Corner tile, int term, Barrier& done) {
    MatrixFeed::load(stage.a, job.a, tile.batch, tile.row, term, done);
    const Job::Pixels rows = job.pixels_at(term);
    for_each_box(stage.b, tile.column, [&](Box& box, int column, bool /*is_own*/) {
      job.load_windows(box, rows, job.taps_at(column), tile.batch, done);
    });
  }
};

Index tap_pitch(const Convolution& sizes) {
  return detail::ceil_div(sizes.channels, slab_columns) * slab_columns;
}

template <class Feed>
void launch(const Device& device, const Convolution& sizes, const void* x, Product whole, const GemmInput& a,
            const GemmInput& b) {
  whole.a.type = whole.b.type = sizes.type;
  const TilePlan plan(device, whole, a.is_shared ? Pairing::beside : Pairing::stacked);
  plan.launch<2, Feed>(WindowJob{plan.job(a, b), make_window_map(device, sizes, x, box_rows), sizes,
                                 Divisor(static_cast<int>(tap_pitch(sizes) / slab_columns))});
}

}  // namespace

bool suits_hopper(const Device& device, const Convolution& convolution) {
  // A group's last box must not reach into the next, whose NaN a weight of 0 would not hide.
  const bool fills_boxes = convolution.groups == 1 ? convolution.channels >= slab_columns / 2
                                                   : convolution.channels % slab_columns == 0;
  // Parts of a split sum may run on past the last pixel.
  return bytes_of(convolution.type) == 2 && fills_boxes && convolution.pixels() <= most_extent / 2 &&
         can_map_windows(convolution) && is_usable(device);
}

void convolve_on_hopper(const Device& device, const ForwardPass& pass) {
  const ConstTensorView weight(pass.weight, pass.type, device.space(),
                               {pass.groups, pass.filters, pass.taps(), pass.channels});
  Product product = pass.product();
  product.depth = pass.taps() * tap_pitch(pass);
  launch<ForwardFeed>(device, pass, pass.x, product, {},
                      {make_tensor_map(device, weight.transposed(1, 2), box_rows), Terms::along_rows, true});
}

WeightSums correlate_on_hopper(const Device& device, const WeightPass& pass) {
  WeightSums sums = WeightSums::packed(device, pass, tap_pitch(pass));
  const Product product = pass.product(sums);
  const ConstTensorView gradient = lines_of_a(device, product).transposed();
  launch<WeightFeed>(device, pass, pass.x, product,
                     {make_tensor_map(device, gradient, box_rows), Terms::down_columns, true}, {});
  return sums;
}

}  // namespace gridkeel::ml

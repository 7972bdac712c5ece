// Convolution for many small groups. An item takes one output, or a part of one weight's products, in a run
// of neighbouring groups.

#include "windows/direct.hpp"

#include "elementwise/partials.hpp"
#include "gridkeel/core/launch.cuh"
#include "tensor/copy.hpp"

namespace gridkeel::ml {
namespace {

template <class T>
struct ConvolveGroups {
  static constexpr int count = Wide<T>::count;
  /// Its weight is [filter, tap, channel, group].
  ForwardPass pass;

  GK_LONG_ITEM void operator()(Index run, Index pixel, Index filter) const {
    const Place<count> at{run * count, pass.groups};
    const Window& window = pass.window;
    Index sample = pixel;
    const Point output = window.outputs.take_from(sample);
    Floats<count> sums = bias_of<T>(pass, filter, at);
    const Index pitch = Index{pass.channels} * pass.groups;
    const T* x = static_cast<const T*>(pass.x) + sample * window.inputs.count() * pitch;
    const T* weights = static_cast<const T*>(pass.weight) + filter * pass.taps() * pitch;
    window.taps_inside(output).for_each([&](const Point& tap) {
      const Index input = window.inputs.index_of(window.input_of(output, tap)) * pitch,
                  weight = window.taps.index_of(tap) * pitch;
      GK_NO_UNROLL
      for (Index channel = 0; channel < pass.channels; ++channel) {
        add_products(sums, groups_of<T>(x, input + channel, pass.channels).fetch(at),
                     groups_of<T>(weights, weight + channel * pass.groups, 1).fetch(at));
      }
    });
    groups_of<T>(pass.y, pixel * pass.groups * pass.filters + filter, pass.filters).put(at, sums.values);
  }
};

template <class T>
struct CorrelateGroups {
  static constexpr int count = Wide<T>::count;
  WeightPass pass;
  Index part_pixels;
  /// [part, filter, tap, channel, group].
  float* partials;

  GK_LONG_ITEM void operator()(Index run, Index element, Index part) const {
    const Place<count> at{run * count, pass.groups};
    const int filter = static_cast<int>(element) / pass.columns(),
              term = static_cast<int>(element) % pass.columns();
    const Convolution::Position column = pass.column(term / pass.channels, term % pass.channels);
    Floats<count> sums{};
    const Index end = detail::smaller((part + 1) * part_pixels, pass.pixels());
    GK_NO_UNROLL
    for (Index pixel = part * part_pixels; pixel < end; ++pixel) {
      const Convolution::Position row = pass.row(pixel, 0);
      if (!pass.is_in_x(row, column)) continue;
      add_products(
          sums, groups_of<T>(pass.x, row.offset + column.offset, pass.channels).fetch(at),
          groups_of<T>(pass.y_gradient, pixel * pass.groups * pass.filters + filter, pass.filters).fetch(at));
    }
    const Index first = (part * pass.filters * pass.columns() + element) * pass.groups;
    Line<float, count>({partials, ElementType::float32, 1}, first, 0).put(at, sums.values);
  }
};

}  // namespace

void convolve_directly(const Device& device, const ForwardPass& pass) {
  const Index elements = Index{pass.filters} * pass.columns();
  const auto weight = ScratchTensor::packed(device, pass.type, {elements, pass.groups});
  copy_elements(device, {pass.weight, pass.type, device.space(), {elements, pass.groups}, {1, elements}},
                weight.view());
  ForwardPass by_groups = pass;
  by_groups.weight = weight.view().data();
  if (suits_strips(pass)) return convolve_in_strips(device, by_groups);
  with_layer_type(pass.type, [&]<class T>(T) {
    for_each(device, GridShape(detail::ceil_div(pass.groups, Wide<T>::count), pass.pixels(), pass.filters),
             ConvolveGroups<T>{by_groups}, LaunchOptions{.grain = 256});
  });
}

WeightSums correlate_directly(const Device& device, const WeightPass& pass) {
  constexpr Index least_pixels = 128, most_partials = Index{1} << 24;
  const Index groups = pass.groups, elements = Index{pass.filters} * pass.columns(), size = elements * groups;
  const Index part_pixels =
      std::max(least_pixels, detail::ceil_div(pass.pixels(), detail::ceil_div(most_partials, size)));
  const Index parts = detail::ceil_div(pass.pixels(), part_pixels);
  WeightSums sums{Buffer<float>(device, size), {1, pass.columns() * groups, pass.channels * groups, groups}};
  PendingFolds pending(device);
  float* partials = pending.add(TensorView(sums.memory), parts);
  if (suits_strips(pass) && pass.filters == 1) {
    correlate_in_strips(device, pass, parts, partials);
  } else {
    with_layer_type(pass.type, [&]<class T>(T) {
      for_each(device, GridShape(detail::ceil_div(groups, Wide<T>::count), elements, parts),
               CorrelateGroups<T>{pass, part_pixels, partials}, LaunchOptions{.grain = 16});
    });
  }
  pending.finish(true, 1);
  return sums;
}

}  // namespace gridkeel::ml

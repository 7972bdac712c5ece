// Convolution for many small groups, as in a depthwise one. An item takes a run of neighbouring groups, which
// it loads at once where each has one channel.

#include "elementwise/arithmetic.hpp"
#include "elementwise/lines.hpp"
#include "gridkeel/core/launch.cuh"
#include "tensor/copy.hpp"
#include "tensor/scratch.hpp"
#include "windows/convolution.hpp"

namespace gridkeel::ml {
namespace {

template <class T>
using Groups = Line<T, Wide<T>::count>;

/// The line through the groups of a tensor, which has `step` elements for each.
template <class T>
GK_HD Groups<T> groups_of(const void* data, Index offset, Index step) {
  return {{const_cast<void*>(data), {}, step}, offset, 0};
}

template <int Count, class Run>
GK_HD void add_products(Floats<Count>& sums, const Run& a, const Run& b) {
  GK_UNROLL
  for (int i = 0; i < Count; ++i) sums[i] += a[i] * b[i];
}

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
    const Operand bias{pass.bias.data, pass.bias.type, pass.bias.batch_stride};
    Floats<count> sums = Line<OrFloat<T>, count>(bias, filter * pass.bias.column_stride, 0).fetch(at);
    const Index pitch = Index{pass.channels} * pass.groups;
    const T* x = static_cast<const T*>(pass.x) + sample * window.inputs.count() * pitch;
    const T* weights = static_cast<const T*>(pass.weight) + filter * pass.taps() * pitch;
    const auto x_at = [&](const Point& tap) {
      return x + window.inputs.index_of(window.input_of(output, tap)) * pitch;
    };
    const auto weights_at = [&](const Point& tap) { return weights + window.taps.index_of(tap) * pitch; };
    if (pass.channels == 1 && pass.groups % count == 0) {
      window.taps_inside(output).for_each<3>(
          [&](const Point& tap) { return Wide<T>::load(x_at(tap) + at.column); },
          [&](const Point& tap, const Wide<T>& values) {
            add_products(sums, values, Wide<T>::load(weights_at(tap) + at.column));
          });
    } else {
      window.taps_inside(output).for_each([&](const Point& tap) {
        GK_NO_UNROLL
        for (Index channel = 0; channel < pass.channels; ++channel) {
          add_products(sums, groups_of<T>(x_at(tap), channel, pass.channels).fetch(at),
                       groups_of<T>(weights_at(tap), channel * pass.groups, 1).fetch(at));
        }
      });
    }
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
  Buffer<float> partials(device, parts * size);
  with_layer_type(pass.type, [&]<class T>(T) {
    for_each(device, GridShape(detail::ceil_div(groups, Wide<T>::count), elements, parts),
             CorrelateGroups<T>{pass, part_pixels, partials.data()}, LaunchOptions{.grain = 16});
  });
  WeightSums sums{Buffer<float>(device, size), {1, pass.columns() * groups, pass.channels * groups, groups}};
  sum_into(device, {partials, {parts, size}}, sums.memory);
  return sums;
}

}  // namespace gridkeel::ml

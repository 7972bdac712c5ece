// Convolution where each group has one channel. An item takes a run of groups at a strip of neighbouring
// outputs, which share the work of finding their windows, and their weights. With a stride and a dilation of
// 1 they share most inputs too, so three taps are taken at a time.

#include <utility>

#include "gridkeel/core/launch.cuh"
#include "windows/direct.hpp"

namespace gridkeel::ml {
namespace {

constexpr int strip_outputs = 4, along = plane_axes - 1;

/// Counts strips down the rows first, so that those of a GPU's block have inputs in common.
class StripOrder {
 public:
  explicit StripOrder(const Window& window)
      : box_{{window.outputs.extents[0],
              Divisor(static_cast<int>(detail::ceil_div(window.axes[along].outputs, strip_outputs))),
              window.outputs.extents[1]}} {}

  Index count() const { return box_.count(); }

  /// The strip's first output. Leaves its sample in `number`.
  GK_HD Point take_from(Index& number) const {
    auto low = static_cast<int>(number);
    const bool is_low = low == number;
    const Point place = is_low ? box_.take_from(low) : box_.take_from(number);
    if (is_low) number = low;
    return {place[0], place[2], place[1] * strip_outputs};
  }

 private:
  BoxOrder box_;
};

/// A packed tensor [sample, point, group], with its distances in bytes.
template <class T>
class Pixels {
 public:
  Pixels(const void* data, const BoxOrder& points, int groups)
      : data_(static_cast<const std::byte*>(data)), sample_pitch_(groups * sizeof(T)) {
    for (int axis = along; axis >= 0; --axis)
      pitches_[axis] = std::exchange(sample_pitch_, sample_pitch_ * points.extents[axis].value());
  }

  GK_HD const std::byte* sample(Index number, Index group) const {
    return data_ + number * sample_pitch_ + group * sizeof(T);
  }
  /// Of a row inside the sample.
  GK_HD Index row_offset(const Point& point) const {
    return static_cast<unsigned>(point[0]) * pitches_[0] + static_cast<unsigned>(point[1]) * pitches_[1];
  }
  GK_HD Index pitch() const { return pitches_[along]; }

 private:
  const std::byte* data_;
  Index sample_pitch_, pitches_[plane_axes];
};

GK_HD bool has_row(const Window& window, const Point& input) {
  return window.axes[0].holds(input[0]) && window.axes[1].holds(input[1]);
}

/// Runs at evenly spaced points of a row, with zeros outside it.
template <class T, int Count>
struct RowRuns {
  Wide<T> runs[Count];

  GK_HD RowRuns(const std::byte* row, Index pitch, int length, int first, int spacing) {
    const auto load = [](const std::byte* place) { return Wide<T>::load(reinterpret_cast<const T*>(place)); };
    const Index step = spacing * pitch;
    if (first >= 0 && first + Index{Count - 1} * spacing < length) {
      const std::byte* place = row + static_cast<unsigned>(first) * pitch;
      GK_UNROLL
      for (int i = 0; i < Count; ++i, place += step) runs[i] = load(place);
      return;
    }
    GK_UNROLL
    for (int i = 0; i < Count; ++i) {
      const Index point = first + Index{i} * spacing;
      runs[i] = point >= 0 && point < length ? load(row + point * pitch) : Wide<T>{};
    }
  }

  GK_HD const Wide<T>& operator[](int i) const { return runs[i]; }
};

/// What a strip reads for `Taps` neighbouring taps. Tap t of output i has run i + t.
template <class T, int Taps>
GK_HD RowRuns<T, strip_outputs + Taps - 1> strip_inputs(const Pixels<T>& x, const std::byte* row,
                                                        const WindowAxis& axis, int output, int tap) {
  return {row, x.pitch(), axis.inputs, axis.start(output) + (Taps == 1 ? tap * axis.dilation : tap),
          Taps == 1 ? axis.stride : 1};
}

template <class T, int Taps>
struct ConvolveStrips {
  static constexpr int count = Wide<T>::count;
  ForwardPass pass;
  StripOrder strips;
  /// The weight has a sample for each filter.
  Pixels<T> x, weight;

  GK_LONG_ITEM void operator()(Index run, Index sample, Index filter) const {
    const Window& window = pass.window;
    const Index group = run * count;
    const Point output = strips.take_from(sample);
    Floats<count> sums[strip_outputs];
    sums[0] = bias_of<T>(pass, filter, Place<count>{group, pass.groups, true});
    GK_UNROLL
    for (Floats<count>& sum : sums) sum = sums[0];
    const std::byte *inputs = x.sample(sample, group), *weights = weight.sample(filter, group);
    Range{{}, {window.axes[0].taps, window.axes[1].taps, 1}}.for_each([&](const Point& tap) {
      const Point input = window.input_of(output, tap);
      if (has_row(window, input))
        add_row(sums, inputs + x.row_offset(input), weights + weight.row_offset(tap), output[along]);
    });
    // The line through one output's groups goes on through the next one's.
    const Index pixel = sample * window.outputs.count() + window.outputs.index_of(output),
                groups = pass.groups;
    const auto y = groups_of<T>(pass.y, (pixel * groups + group) * pass.filters + filter, pass.filters);
    GK_UNROLL
    for (int i = 0; i < strip_outputs; ++i) {
      if (output[along] + i < window.axes[along].outputs)
        y.put({i * groups, i * groups + count, true}, sums[i].values);
    }
  }

  GK_HD void add_row(Floats<count>* sums, const std::byte* row, const std::byte* weights, int output) const {
    const WindowAxis& axis = pass.window.axes[along];
    GK_NO_UNROLL
    for (int first = 0; first < axis.taps; first += Taps) {
      const auto inputs = strip_inputs<T, Taps>(x, row, axis, output, first);
      const RowRuns<T, Taps> factors(weights, weight.pitch(), axis.taps, first, 1);
      GK_UNROLL
      for (int tap = 0; tap < Taps; ++tap) {
        if (tap > 0 && first + tap >= axis.taps) return;
        GK_UNROLL
        for (int i = 0; i < strip_outputs; ++i) add_products(sums[i], inputs[i + tap], factors[tap]);
      }
    }
  }
};

/// An item has a run of groups, `Taps` neighbouring taps, and a part of the strips.
template <class T, int Taps>
struct CorrelateStrips {
  static constexpr int count = Wide<T>::count;
  Convolution sizes;
  StripOrder strips;
  Pixels<T> x, y_gradient;
  Divisor runs;
  /// Its last axis counts `Taps` at a time.
  BoxOrder taps;
  Index part_strips, all_strips;
  /// [part, tap, group].
  float* partials;

  GK_LONG_ITEM void operator()(Index part) const {
    const int group = runs.take_from(part) * count;
    Point tap = taps.take_from(part);
    tap[along] *= Taps;
    Floats<count> sums[Taps] = {};
    const Index end = detail::smaller((part + 1) * part_strips, all_strips);
    GK_NO_UNROLL
    for (Index strip = part * part_strips; strip < end; ++strip) add_strip(sums, strip, tap, group);
    float* first = partials + (part * sizes.taps() + sizes.window.taps.index_of(tap)) * sizes.groups + group;
    GK_UNROLL
    for (int i = 0; i < Taps; ++i) {
      if (tap[along] + i < sizes.window.axes[along].taps)
        Wide<float, count>::round(sums[i].values).store(first + Index{i} * sizes.groups);
    }
  }

  GK_HD void add_strip(Floats<count>* sums, Index sample, const Point& tap, int group) const {
    const WindowAxis* axes = sizes.window.axes;
    const Point output = strips.take_from(sample), input = sizes.window.input_of(output, tap);
    if (!has_row(sizes.window, input)) return;
    const auto inputs = strip_inputs<T, Taps>(x, x.sample(sample, group) + x.row_offset(input), axes[along],
                                              output[along], tap[along]);
    const RowRuns<T, strip_outputs> gradients(
        y_gradient.sample(sample, group) + y_gradient.row_offset(output), y_gradient.pitch(),
        axes[along].outputs, output[along], 1);
    GK_UNROLL
    for (int i = 0; i < strip_outputs; ++i) {
      if (output[along] + i >= axes[along].outputs) return;
      GK_UNROLL
      for (int each = 0; each < Taps; ++each) add_products(sums[each], inputs[i + each], gradients[i]);
    }
  }
};

/// Calls body(an element, how many taps are taken at a time).
template <class Body>
void with_kernel_types(const Convolution& sizes, const Body& body) {
  const WindowAxis& axis = sizes.window.axes[along];
  with_layer_type(sizes.type, [&](auto element) {
    axis.stride == 1 && axis.dilation == 1 ? body(element, std::integral_constant<int, 3>{})
                                           : body(element, std::integral_constant<int, 1>{});
  });
}

}  // namespace

bool suits_strips(const Convolution& sizes) {
  return sizes.channels == 1 && Index{sizes.groups} * bytes_of(sizes.type) % wide_bytes == 0;
}

void convolve_in_strips(const Device& device, const ForwardPass& pass) {
  const StripOrder strips(pass.window);
  with_kernel_types(pass, [&]<class T, class Taps>(T, Taps) {
    for_each(device, GridShape(pass.groups / Wide<T>::count, pass.batch * strips.count(), pass.filters),
             ConvolveStrips<T, Taps::value>{pass,
                                            strips,
                                            {pass.x, pass.window.inputs, pass.groups},
                                            {pass.weight, pass.window.taps, pass.groups}},
             LaunchOptions{.grain = 64});
  });
}

void correlate_in_strips(const Device& device, const WeightPass& pass, Index parts, float* partials) {
  const StripOrder strips(pass.window);
  const Index all_strips = pass.batch * strips.count();
  with_kernel_types(pass, [&]<class T, class Taps>(T, Taps) {
    const Divisor runs(pass.groups / Wide<T>::count);
    BoxOrder taps = pass.window.taps;
    taps.extents[along] =
        Divisor(static_cast<int>(detail::ceil_div(taps.extents[along].value(), Taps::value)));
    for_each(device, runs.value() * taps.count() * parts,
             CorrelateStrips<T, Taps::value>{pass,
                                             strips,
                                             {pass.x, pass.window.inputs, pass.groups},
                                             {pass.y_gradient, pass.window.outputs, pass.groups},
                                             runs,
                                             taps,
                                             detail::ceil_div(all_strips, parts),
                                             all_strips,
                                             partials},
             LaunchOptions{.grain = 16});
  });
}

}  // namespace gridkeel::ml

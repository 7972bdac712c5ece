// Convolution where each group has one channel. An item takes a run of groups at a strip of neighbouring
// outputs, which share the work of finding their windows, and their weights. With a stride and a dilation of
// 1 they share most inputs too, so three taps are taken at a time.

#include "elementwise/lines.hpp"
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
    const Point place = box_.take_from(number);
    return {place[0], place[2], place[1] * strip_outputs};
  }

 private:
  BoxOrder box_;
};

/// What a strip reads for `Taps` neighbouring taps, with zeros in the padding. Tap t of output i has run i +
/// t.
template <class T, int Taps>
struct StripInputs {
  Wide<T> runs[strip_outputs + Taps - 1] = {};

  /// `row` is at x's first input along the last axis.
  GK_HD StripInputs(const Convolution& sizes, const T* row, int output, int tap) {
    const WindowAxis& axis = sizes.window.axes[along];
    // It may wrap round for the outputs that a last strip lacks.
    auto input = static_cast<unsigned>(axis.start(output) + tap * axis.dilation);
    GK_UNROLL
    for (Wide<T>& run : runs) {
      if (axis.holds(static_cast<int>(input)))
        run = Wide<T>::load(row + Index{static_cast<int>(input)} * sizes.groups);
      input += axis.stride;
    }
  }
};

template <class T>
GK_HD const T* row_of(const Convolution& sizes, const void* x, Index sample, const Point& input) {
  const BoxOrder& inputs = sizes.window.inputs;
  return static_cast<const T*>(x) +
         (sample * inputs.count() + inputs.index_of({input[0], input[1], 0})) * sizes.groups;
}

template <class T, int Taps>
struct ConvolveStrips {
  static constexpr int count = Wide<T>::count;
  /// Its weight is [filter, tap, group].
  ForwardPass pass;
  StripOrder strips;

  GK_LONG_ITEM void operator()(Index run, Index sample, Index filter) const {
    const Window& window = pass.window;
    const Place<count> at{run * count, pass.groups};
    const Point output = strips.take_from(sample);
    Floats<count> sums[strip_outputs];
    sums[0] = bias_of<T>(pass, filter, at);
    GK_UNROLL
    for (Floats<count>& sum : sums) sum = sums[0];
    const T* weights = static_cast<const T*>(pass.weight) + filter * pass.taps() * pass.groups + at.column;
    Range rows = window.taps_inside(output);
    rows.first[along] = 0, rows.end[along] = 1;
    rows.for_each([&](const Point& tap) {
      add_row(sums, row_of<T>(pass, pass.x, sample, window.input_of(output, tap)) + at.column,
              weights + window.taps.index_of(tap) * pass.groups, output[along]);
    });
    const Index pitch = Index{pass.groups} * pass.filters,
                first = (sample * window.outputs.count() + window.outputs.index_of(output)) * pitch + filter;
    GK_UNROLL
    for (int i = 0; i < strip_outputs; ++i) {
      if (output[along] + i < window.axes[along].outputs)
        groups_of<T>(pass.y, first + i * pitch, pass.filters).put(at, sums[i].values);
    }
  }

  GK_HD void add_row(Floats<count>* sums, const T* x, const T* weights, int output) const {
    const int taps = pass.window.axes[along].taps;
    GK_NO_UNROLL
    for (int first = 0; first < taps; first += Taps) {
      const StripInputs<T, Taps> inputs(pass, x, output, first);
      GK_UNROLL
      for (int tap = 0; tap < Taps; ++tap, weights += pass.groups) {
        if (tap > 0 && first + tap >= taps) return;
        const Wide<T> weight = Wide<T>::load(weights);
        GK_UNROLL
        for (int i = 0; i < strip_outputs; ++i) add_products(sums[i], inputs.runs[i + tap], weight);
      }
    }
  }
};

/// An item has a run of groups, `Taps` neighbouring taps, and a part of the strips.
template <class T, int Taps>
struct CorrelateStrips {
  static constexpr int count = Wide<T>::count;
  WeightPass pass;
  StripOrder strips;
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
    float* first = partials + (part * pass.taps() + pass.window.taps.index_of(tap)) * pass.groups + group;
    GK_UNROLL
    for (int i = 0; i < Taps; ++i) {
      if (tap[along] + i < pass.window.axes[along].taps)
        Wide<float, count>::round(sums[i].values).store(first + Index{i} * pass.groups);
    }
  }

  GK_HD void add_strip(Floats<count>* sums, Index sample, const Point& tap, int group) const {
    const Window& window = pass.window;
    const Point output = strips.take_from(sample), input = window.input_of(output, tap);
    if (!window.axes[0].holds(input[0]) || !window.axes[1].holds(input[1])) return;
    const StripInputs<T, Taps> inputs(pass, row_of<T>(pass, pass.x, sample, input) + group, output[along],
                                      tap[along]);
    const T* y_gradient = static_cast<const T*>(pass.y_gradient) + group +
                          (sample * window.outputs.count() + window.outputs.index_of(output)) * pass.groups;
    const int outputs = window.axes[along].outputs - output[along];
    Wide<T> gradients[strip_outputs] = {};
    GK_UNROLL
    for (int i = 0; i < strip_outputs; ++i) {
      if (i < outputs) gradients[i] = Wide<T>::load(y_gradient + Index{i} * pass.groups);
    }
    GK_UNROLL
    for (int i = 0; i < strip_outputs; ++i) {
      if (i >= outputs) return;
      GK_UNROLL
      for (int each = 0; each < Taps; ++each) add_products(sums[each], inputs.runs[i + each], gradients[i]);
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
             ConvolveStrips<T, Taps::value>{pass, strips}, LaunchOptions{.grain = 64});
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
             CorrelateStrips<T, Taps::value>{pass, strips, runs, taps, detail::ceil_div(all_strips, parts),
                                             all_strips, partials},
             LaunchOptions{.grain = 16});
  });
}

}  // namespace gridkeel::ml

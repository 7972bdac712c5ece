// An item takes one point of the tensor that is written, in a run of channels, which share the work of
// finding their windows. The backward pass gathers from the windows that cover its point, so nothing is added
// twice at once.

#include "gridkeel/core/launch.cuh"
#include "windows/channel_runs.hpp"
#include "windows/pooling.hpp"

namespace gridkeel::ml {
namespace {

struct Job {
  Pooling pooling;
  Planes read, written, indices;
  Divisor strides[plane_axes];
  /// What every average multiplies its sum by, or 0 if they differ.
  float common_share;

  /// Calls body(an index), with the indices' type.
  template <class Body>
  GK_HD void with_index_type(const Body& body) const {
    indices.type == ElementType::int32 ? body(std::int32_t{}) : body(std::int64_t{});
  }

  /// The windows that reach over an input.
  GK_HD Range outputs_over(const Point& input) const {
    Range range;
    GK_UNROLL
    for (int i = 0; i < plane_axes; ++i) {
      const WindowAxis& axis = pooling.window.axes[i];
      range.first[i] = detail::larger(input[i] + axis.padding - axis.reach(), 0) + axis.stride - 1;
      range.end[i] = input[i] + axis.padding + axis.stride;
      strides[i].take_from(range.first[i]);
      strides[i].take_from(range.end[i]);
      range.end[i] = detail::smaller(range.end[i], axis.outputs);
    }
    return range;
  }

  /// The places that an average counts.
  GK_HD float count(const Point& output) const {
    float product = 1;
    GK_UNROLL
    for (int i = 0; i < plane_axes; ++i) {
      const WindowAxis& axis = pooling.window.axes[i];
      const int start = axis.start(output[i]), margin = pooling.counts_padding ? axis.padding : 0;
      product *= static_cast<float>(detail::smaller(start + axis.taps, axis.inputs + margin) -
                                    detail::larger(start, -margin));
    }
    return product;
  }

  GK_HD float share(const Point& output) const {
    return common_share != 0 ? common_share : 1 / count(output);
  }
};

/// Calls body(input, the run's values there) for each input in a window.
template <class T, class Run, class Body>
GK_HD void for_each_input(const Job& job, const Run& run, const Point& output, const Body& body) {
  const Window& window = job.pooling.window;
  const auto x = run.template in<T>(job.read);
  window.taps_inside(output).for_each<Run::is_wide ? 3 : 1>(
      [&](const Point& tap) { return x.fetch(window.input_of(output, tap)); },
      [&](const Point& tap, const auto& values) { body(window.input_of(output, tap), values); });
}

struct Maximum {
  template <class T, class Run>
  GK_HD static void find(const Job& job, const Run& run, const Point& output, Floats<Run::count>& best) {
    GK_UNROLL
    for (float& value : best.values) value = KeepingGreatest::neutral;
    if (job.indices.data == nullptr) {
      return for_each_input<T>(job, run, output, [&](const Point& /*input*/, const auto& values) {
        GK_UNROLL
        for (int i = 0; i < Run::count; ++i) best[i] = KeepingGreatest::combine(best[i], values[i]);
      });
    }
    job.with_index_type([&]<class Number>(Number) {
      Wide<Number, Run::count> places;
      GK_UNROLL
      for (Number& place : places.words) place = -1;
      bool is_first = true;
      for_each_input<T>(job, run, output, [&](const Point& input, const auto& values) {
        const auto place = static_cast<Number>(job.pooling.window.inputs.index_of(input));
        GK_UNROLL
        for (int i = 0; i < Run::count; ++i) {
          if (is_first || values[i] > best[i] || std::isnan(values[i]))
            best[i] = values[i], places.words[i] = place;
        }
        is_first = false;
      });
      run.template in<Number>(job.indices).put(output, places);
    });
  }
};

struct Average {
  template <class T, class Run>
  GK_HD static void find(const Job& job, const Run& run, const Point& output, Floats<Run::count>& sums) {
    for_each_input<T>(job, run, output, [&](const Point& /*input*/, const auto& values) {
      GK_UNROLL
      for (int i = 0; i < Run::count; ++i) sums[i] += values[i];
    });
    const float share = job.share(output);
    GK_UNROLL
    for (float& sum : sums.values) sum *= share;
  }
};

struct MaximumGradient {
  template <class T, class Run>
  GK_HD static void find(const Job& job, const Run& run, const Point& input, Floats<Run::count>& sums) {
    const auto y_gradient = run.template in<T>(job.read);
    job.with_index_type([&]<class Number>(Number) {
      const auto indices = run.template in<Number>(job.indices);
      const auto place = static_cast<Number>(job.pooling.window.inputs.index_of(input));
      job.outputs_over(input).for_each([&](const Point& output) {
        const auto gradients = y_gradient.fetch(output);
        const auto places = indices.fetch(output);
        GK_UNROLL
        for (int i = 0; i < Run::count; ++i) {
          if (places.element(i) == place) sums[i] += gradients[i];
        }
      });
    });
  }
};

struct AverageGradient {
  template <class T, class Run>
  GK_HD static void find(const Job& job, const Run& run, const Point& input, Floats<Run::count>& sums) {
    const auto y_gradient = run.template in<T>(job.read);
    job.outputs_over(input).for_each([&](const Point& output) {
      const auto gradients = y_gradient.fetch(output);
      const float share = job.share(output);
      GK_UNROLL
      for (int i = 0; i < Run::count; ++i) sums[i] += share * gradients[i];
    });
  }
};

template <class T, class Run, class Result>
struct WritePoint {
  Job job;
  RunOrder order;

  GK_LONG_ITEM void operator()(Index item) const {
    Point point;
    const Run run = order.find<Run>(item, point);
    Floats<Run::count> values{};
    Result::template find<T>(job, run, point, values);
    run.template in<T>(job.written).put(point, Wide<T, Run::count>::round(values.values));
  }
};

/// Only the first and the last windows can be cut short.
float common_share_of(const Job& job) {
  if (job.pooling.divisor != 0) return 1 / job.pooling.divisor;
  const Window& window = job.pooling.window;
  const Point last{window.axes[0].outputs - 1, window.axes[1].outputs - 1, window.axes[2].outputs - 1};
  const auto taps = static_cast<float>(window.taps.count());
  return job.count({}) == taps && job.count(last) == taps ? 1 / taps : 0;
}

template <class Result>
void run(const Device& device, const Pooling& pooling, const ConstTensorView& read, const TensorView& written,
         const MaybeTensor& indices, const BoxOrder& points) {
  Job job{pooling, Planes(read), Planes(written), Planes(indices)};
  for (int axis = 0; axis < plane_axes; ++axis) job.strides[axis] = Divisor(pooling.window.axes[axis].stride);
  job.common_share = common_share_of(job);
  with_layer_type(written.type(), [&]<class T>(T) {
    const auto launch = [&]<class Run>(Run) {
      const RunOrder order(written, points, Run::count);
      for_each(device, order.items, WritePoint<T, Run, Result>{job, order}, LaunchOptions{.grain = 512});
    };
    const auto all = [&](const auto& test) { return test(read) && test(written) && test(indices); };
    const Index channels = written.extent(1);
    if (channels % Wide<T>::count == 0 && all(has_wide_channels))
      return launch(ChannelRun<Wide<T>::count, true>{});
    channels >= 8 && all(has_near_channels) ? launch(ChannelRun<8, false>{}) : launch(ChannelRun<1, false>{});
  });
}

}  // namespace

void pool(const Device& device, const Pooling& pooling, const ConstTensorView& x, const TensorView& y,
          const MaybeTensor& indices) {
  (pooling.takes_maximum ? run<Maximum> : run<Average>)(device, pooling, x, y, indices,
                                                        pooling.window.outputs);
}

void pool_backward(const Device& device, const Pooling& pooling, const MaybeTensor& indices,
                   const ConstTensorView& y_gradient, const TensorView& x_gradient) {
  (pooling.takes_maximum ? run<MaximumGradient> : run<AverageGradient>)(device, pooling, y_gradient,
                                                                        x_gradient, indices,
                                                                        pooling.window.inputs);
}

}  // namespace gridkeel::ml

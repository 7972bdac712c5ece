// An item takes one point of the tensor that is written, in a run of channels where those are neighbours and
// else in one. The backward pass gathers from the windows that cover its point, so nothing is added twice at
// once.

#include "elementwise/lines.hpp"
#include "gridkeel/core/launch.cuh"
#include "windows/pooling.hpp"

namespace gridkeel::ml {
namespace {

/// [batch, channel, plane].
struct Planes {
  /// Along the channels.
  Operand channels;
  Index batch_stride = 0, strides[plane_axes] = {};

  explicit Planes(const MaybeTensor& tensor) {
    if (!tensor) return;
    const TensorView view = with_three_axes(*tensor.tensor);
    channels = {view.data(), view.type(), view.stride(1)};
    batch_stride = view.stride(0);
    for (int axis = 0; axis < plane_axes; ++axis) strides[axis] = view.stride(2 + axis);
  }

  GK_HD Index offset(Index batch, const Point& point) const {
    return batch * batch_stride + point[0] * strides[0] + point[1] * strides[1] + point[2] * strides[2];
  }
  template <class T, int Count>
  GK_HD Line<T, Count> line(Index batch, const Point& point) const {
    return {channels, offset(batch, point), 0};
  }
};

/// Points from `first` to before `end`, in C order.
struct Range {
  Point first, end;

  template <class Body>
  GK_HD void for_each(const Point& steps, const Body& body) const {
    Point point;
    GK_NO_UNROLL
    for (point[0] = first[0]; point[0] < end[0]; point[0] += steps[0]) {
      GK_NO_UNROLL
      for (point[1] = first[1]; point[1] < end[1]; point[1] += steps[1]) {
        GK_NO_UNROLL
        for (point[2] = first[2]; point[2] < end[2]; point[2] += steps[2]) body(point);
      }
    }
  }
};

struct Job {
  Pooling pooling;
  Planes read, written, indices;
  Index channels;

  /// Calls body(input) for those in a window.
  template <class Body>
  GK_HD void for_each_input(const Point& output, const Body& body) const {
    Range range;
    Point steps;
    GK_UNROLL
    for (int i = 0; i < plane_axes; ++i) {
      const WindowAxis& axis = pooling.window.axes[i];
      range.first[i] = axis.start(output[i]);
      range.end[i] = detail::smaller(range.first[i] + axis.reach() + 1, axis.inputs);
      steps[i] = axis.dilation;
      while (range.first[i] < 0) range.first[i] += axis.dilation;
    }
    range.for_each(steps, body);
  }

  /// Calls body(output) for the windows that reach over an input.
  template <class Body>
  GK_HD void for_each_output(const Point& input, const Body& body) const {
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
    range.for_each({1, 1, 1}, body);
  }

  /// What an average multiplies its sum by.
  GK_HD float share(const Point& output) const {
    float count = 1;
    GK_UNROLL
    for (int i = 0; i < plane_axes; ++i) {
      const WindowAxis& axis = pooling.window.axes[i];
      const int start = axis.start(output[i]), margin = pooling.counts_padding ? axis.padding : 0;
      count *= static_cast<float>(detail::smaller(start + axis.taps, axis.inputs + margin) -
                                  detail::larger(start, -margin));
    }
    return 1 / (pooling.divisor != 0 ? pooling.divisor : count);
  }

  Divisor strides[plane_axes];
};

template <class T, int Count>
struct Maximum {
  GK_HD static Floats<Count> find(const Job& job, Index batch, const Point& output, const Place<Count>& at) {
    Floats<Count> best;
    Index places[Count];
    GK_UNROLL
    for (int i = 0; i < Count; ++i) best[i] = KeepingGreatest::neutral, places[i] = -1;
    const Operand& indices = job.indices.channels;
    if (indices.data == nullptr) {
      job.for_each_input(output, [&](const Point& input) {
        const auto values = job.read.line<T, Count>(batch, input).fetch(at);
        GK_UNROLL
        for (int i = 0; i < Count; ++i) best[i] = KeepingGreatest::combine(best[i], values[i]);
      });
      return best;
    }
    bool is_first = true;
    job.for_each_input(output, [&](const Point& input) {
      const auto values = job.read.line<T, Count>(batch, input).fetch(at);
      const Index place = job.pooling.window.inputs.index_of(input);
      GK_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (is_first || values[i] > best[i] || values[i] != values[i]) best[i] = values[i], places[i] = place;
      }
      is_first = false;
    });
    const Index first = job.indices.offset(batch, output) + at.column * indices.step;
    GK_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (i < at.end()) store_index(indices.data, indices.type, first + i * indices.step, places[i]);
    }
    return best;
  }
};

template <class T, int Count>
struct Average {
  GK_HD static Floats<Count> find(const Job& job, Index batch, const Point& output, const Place<Count>& at) {
    Floats<Count> sums{};
    job.for_each_input(output, [&](const Point& input) {
      const auto values = job.read.line<T, Count>(batch, input).fetch(at);
      GK_UNROLL
      for (int i = 0; i < Count; ++i) sums[i] += values[i];
    });
    const float share = job.share(output);
    GK_UNROLL
    for (float& sum : sums.values) sum *= share;
    return sums;
  }
};

template <class T, int Count>
struct Gradient {
  GK_HD static Floats<Count> find(const Job& job, Index batch, const Point& input, const Place<Count>& at) {
    Floats<Count> sums{};
    const Operand& indices = job.indices.channels;
    const Index place = job.pooling.window.inputs.index_of(input);
    job.for_each_output(input, [&](const Point& output) {
      const auto gradients = job.read.line<T, Count>(batch, output).fetch(at);
      if (job.pooling.takes_maximum) {
        const Index first = job.indices.offset(batch, output) + at.column * indices.step;
        GK_UNROLL
        for (int i = 0; i < Count; ++i) {
          if (i < at.end() && load_index(indices.data, indices.type, first + i * indices.step) == place)
            sums[i] += gradients[i];
        }
      } else {
        const float share = job.share(output);
        GK_UNROLL
        for (int i = 0; i < Count; ++i) sums[i] += share * gradients[i];
      }
    });
    return sums;
  }
};

template <class T, int Count, template <class, int> class Result>
struct WritePoint {
  Job job;
  BoxOrder points;

  GK_LONG_ITEM void operator()(Index fast, Index slow, Index batch) const {
    Index number = Count > 1 ? slow : fast;
    const Point point = points.take_from(number);
    const Place<Count> at{Count > 1 ? fast * Count : slow, job.channels};
    job.written.line<T, Count>(batch, point).put(at, Result<T, Count>::find(job, batch, point, at).values);
  }
};

template <template <class, int> class Result>
void run(const Device& device, const Pooling& pooling, const ConstTensorView& read, const TensorView& written,
         const MaybeTensor& indices, const BoxOrder& points) {
  Job job{pooling, Planes(read), Planes(written), Planes(indices), written.extent(1)};
  for (int axis = 0; axis < plane_axes; ++axis) job.strides[axis] = Divisor(pooling.window.axes[axis].stride);
  const Index batch = written.extent(0);
  with_layer_type(written.type(), [&]<class T>(T) {
    constexpr int count = Wide<T>::count;
    if (job.channels > 1 && written.stride(1) == 1) {
      for_each(device, GridShape(detail::ceil_div(job.channels, count), points.count(), batch),
               WritePoint<T, count, Result>{job, points}, {.grain = 512});
    } else {
      for_each(device, GridShape(points.count(), job.channels, batch), WritePoint<T, 1, Result>{job, points},
               {.grain = 2048});
    }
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
  run<Gradient>(device, pooling, y_gradient, x_gradient, indices, pooling.window.inputs);
}

}  // namespace gridkeel::ml

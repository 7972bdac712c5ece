// x's gradient is a convolution of y's, with the taps reversed and channels and filters exchanged. With a
// stride, the inputs fall into phases by their remainder, and each phase meets only some of the taps. So each
// has a convolution of its own, of stride 1, and no product is spent on zeros.

#include <numeric>

#include "gridkeel/core/launch.cuh"
#include "tensor/copy.hpp"
#include "windows/passes.hpp"

namespace gridkeel::ml {
namespace {

/// The inputs remainder + j stride along an axis.
struct Phase {
  /// With no taps if the phase meets none.
  WindowAxis axis;
  /// Its tap k is the weight's last_tap - k tap_step.
  int last_tap, tap_step;
};

Phase phase_of(const WindowAxis& axis, int remainder) {
  const int common = std::gcd(axis.stride, axis.dilation), tap_step = axis.stride / common;
  const auto distance = [&](int tap) { return tap * axis.dilation - axis.padding - remainder; };
  int last = axis.taps - 1;
  while (last >= 0 && distance(last) % axis.stride != 0) --last;
  if (last < 0) return {{.taps = 0}};
  const int count = (axis.inputs - remainder + axis.stride - 1) / axis.stride;
  return {{axis.outputs, count, last / tap_step + 1, 1, distance(last) / axis.stride, axis.dilation / common},
          last,
          tap_step};
}

/// Writes a phase's weight, [group, channel, tap, filter].
template <class Word>
struct ReverseTaps {
  const Word* from;
  Word* to;
  Index strides[3 + plane_axes];
  Phase phases[plane_axes];
  BoxOrder taps;
  Index channels, filters;

  GK_HD void operator()(Index filter, Index row, Index group) const {
    Index channel = row;
    const Point tap = taps.take_from(channel);
    Index offset = group * strides[0] + filter * strides[1] + channel * strides[2 + plane_axes];
    GK_UNROLL
    for (int axis = 0; axis < plane_axes; ++axis)
      offset += (phases[axis].last_tap - tap[axis] * phases[axis].tap_step) * strides[2 + axis];
    to[(group * channels * taps.count() + row) * filters + filter] = from[offset];
  }
};

ScratchTensor weight_for(const Device& device, const ConstTensorView& weight, const Phase* phases,
                         const BoxOrder& taps) {
  const Index groups = weight.extent(0), filters = weight.extent(1), channels = weight.extent(-1);
  ScratchTensor reversed = ScratchTensor::packed(
      device, weight.type(),
      {groups, channels, phases[0].axis.taps, phases[1].axis.taps, phases[2].axis.taps, filters});
  with_word_type(weight.type(), [&]<class Word>(Word) {
    ReverseTaps<Word> kernel{static_cast<const Word*>(weight.data()),
                             static_cast<Word*>(reversed.view().data()),
                             {},
                             {phases[0], phases[1], phases[2]},
                             taps,
                             channels,
                             filters};
    for (int axis = 0; axis < weight.rank(); ++axis) kernel.strides[axis] = weight.stride(axis);
    for_each(device, GridShape(filters, channels * taps.count(), groups), kernel);
  });
  return reversed;
}

TensorView points_of(const TensorView& x, const Window& window, const Point& remainders) {
  TensorView part = x;
  for (int axis = 0; axis < plane_axes; ++axis)
    part = part.window(1 + axis, remainders[axis], x.extent(1 + axis) - remainders[axis]);
  std::vector<Index> extents = extents_of(part), strides = strides_of(part);
  for (int axis = 0; axis < plane_axes; ++axis) {
    extents[1 + axis] = detail::ceil_div(extents[1 + axis], window.axes[axis].stride);
    strides[1 + axis] *= window.axes[axis].stride;
  }
  return reshaped(part, extents, strides);
}

}  // namespace

void find_x_gradient(const Device& device, const Convolution& convolution, bool allows_winograd,
                     const ConstTensorView& weight, const ConstTensorView& y_gradient,
                     const TensorView& x_gradient) {
  const Window& window = convolution.window;
  BoxOrder remainders;
  for (int axis = 0; axis < plane_axes; ++axis) {
    remainders.extents[axis] = Divisor(std::min(window.axes[axis].stride, window.axes[axis].inputs));
    allows_winograd = allows_winograd && window.axes[axis].stride == 1 && window.axes[axis].dilation == 1;
  }
  for (Index i = 0; i < remainders.count(); ++i) {
    Index number = i;
    const Point remainder = remainders.take_from(number);
    const TensorView target = points_of(x_gradient, window, remainder);
    Phase phases[plane_axes];
    for (int axis = 0; axis < plane_axes; ++axis) phases[axis] = phase_of(window.axes[axis], remainder[axis]);
    if (phases[0].axis.taps == 0 || phases[1].axis.taps == 0 || phases[2].axis.taps == 0) {
      fill(device, target, 0);
      continue;
    }
    Convolution reverse = convolution;
    std::swap(reverse.channels, reverse.filters);
    for (int axis = 0; axis < plane_axes; ++axis) reverse.window.set_axis(axis, phases[axis].axis);
    convolve(device, reverse, allows_winograd, y_gradient,
             weight_for(device, weight, phases, reverse.window.taps).view(), {}, target);
  }
}

}  // namespace gridkeel::ml

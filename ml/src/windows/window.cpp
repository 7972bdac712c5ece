#include "windows/window.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gridkeel::ml {

std::vector<Index> Window::output_extents(Index batch, Index channels) const {
  std::vector<Index> extents{batch, channels};
  for (int axis = plane_axes - rank; axis < plane_axes; ++axis) extents.push_back(axes[axis].outputs);
  return extents;
}

Window plan_window(const TensorChecks& check, const std::vector<Index>& x, const WindowOptions& options) {
  Window window{.rank = static_cast<int>(x.size()) - 2};
  const auto describe_x = [&] { return fmt::format("x [{}]", fmt::join(x, ", ")); };
  if (window.rank < 1 || window.rank > plane_axes || x[0] < 0 || x[1] < 0)
    check.refuse(describe_x() + " must be [batch, channels] and then 1, 2 or 3 axes");
  for (int axis = 0; axis < window.rank; ++axis) {
    const auto entry = [&](std::string_view name, const std::vector<Index>& list, Index least) {
      if (list.size() != 1 && std::ssize(list) != window.rank) {
        check.refuse(fmt::format("{} has {} entries, and needs one, or one for each of {} axes", name,
                                 list.size(), window.rank));
      }
      const Index value = list[list.size() == 1 ? 0 : axis];
      check.within(name, static_cast<double>(value), static_cast<double>(least), axis_limit - 1);
      return value;
    };
    const Index inputs = entry("an extent of x's plane", {x[axis + 2]}, 1),
                taps = entry("the window", options.taps, 1), stride = entry("the stride", options.stride, 1),
                before = entry("the padding", options.padding, 0),
                after = entry("the padding", options.padding_after, 0),
                dilation = entry("the dilation", options.dilation, 1);
    const Index span = (taps - 1) * dilation + 1, padded = inputs + before + after;
    check.within("an extent of x with its padding and a stride", static_cast<double>(padded + stride), 0,
                 axis_limit - 1);
    const Index slack = padded - span + (options.rounds_up ? stride - 1 : 0);
    if (slack < 0) {
      check.refuse(fmt::format("the window spans {} along axis {} of {}, which has {} with its padding", span,
                               axis + 2, describe_x(), padded));
    }
    Index outputs = slack / stride + 1;
    if (options.rounds_up && (outputs - 1) * stride >= inputs + before) --outputs;
    window.set_axis(plane_axes - window.rank + axis,
                    {static_cast<int>(inputs), static_cast<int>(outputs), static_cast<int>(taps),
                     static_cast<int>(stride), static_cast<int>(before), static_cast<int>(dilation)});
  }
  return window;
}

TensorView with_three_axes(const ConstTensorView& tensor) {
  std::vector<Index> extents = extents_of(tensor), strides = strides_of(tensor);
  extents.insert(extents.begin() + 2, 2 + plane_axes - tensor.rank(), 1);
  strides.insert(strides.begin() + 2, 2 + plane_axes - tensor.rank(), 0);
  return reshaped(tensor, extents, strides);
}

}  // namespace gridkeel::ml

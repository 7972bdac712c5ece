#include "windows/pooling.hpp"

#include <fmt/format.h>

#include <limits>

#include "gridkeel/ml/pooling.hpp"

namespace gridkeel::ml {
namespace {

Window window_of(const TensorChecks& check, const std::vector<Index>& x, const PoolingOptions& options) {
  const Window window = plan_window(check, x,
                                    {options.window, options.stride.empty() ? options.window : options.stride,
                                     options.padding, options.padding, options.dilation, options.ceil_mode});
  for (const WindowAxis& axis : window.axes) {
    if (axis.padding > axis.taps / 2)
      check.refuse(fmt::format("the padding {} is more than half the window {}", axis.padding, axis.taps));
  }
  return window;
}

/// `x` and `y` are those tensors or their gradients.
Pooling plan(const TensorChecks& check, bool takes_maximum, const Named& x, const Named& y,
             const Named& indices, const PoolingOptions& options) {
  check.layer_type(x);
  const Window window = window_of(check, extents_of(*x.tensor), options);
  const std::vector<Index> extents = window.output_extents(x.tensor->extent(0), x.tensor->extent(1));
  check.type(y, {x.tensor->type()});
  check.shape(y, extents);
  check.indices(indices, extents);
  if (window.inputs.count() > std::numeric_limits<std::int32_t>::max())
    check.type(indices, {ElementType::int64});
  if (!takes_maximum) {
    if (options.divisor == 0) check.refuse("the divisor must not be 0");
    for (const WindowAxis& axis : window.axes) check.within("an average's dilation", axis.dilation, 1, 1);
  }
  return {window, takes_maximum, options.count_padding, static_cast<float>(options.divisor.value_or(0))};
}

void forward(const Device& device, bool takes_maximum, const ConstTensorView& x, const TensorView& y,
             const MaybeTensor& indices, const PoolingOptions& options) {
  const TensorChecks check(device, takes_maximum ? "max_pool" : "average_pool");
  const Named input("x", x), output("y", y), places("the indices", indices);
  const Pooling pooling = plan(check, takes_maximum, input, output, places, options);
  check.memory({input}, {output, places});
  if (y.size() > 0) pool(device, pooling, x, y, indices);
}

void backward(const Device& device, const MaybeTensor& indices, const ConstTensorView& y_gradient,
              const TensorView& x_gradient, const PoolingOptions& options) {
  const TensorChecks check(device, indices ? "max_pool_backward" : "average_pool_backward");
  const Named wanted("x's gradient", x_gradient), given("y's gradient", y_gradient),
      places("the indices", indices);
  const Pooling pooling = plan(check, indices.tensor != nullptr, wanted, given, places, options);
  check.memory({given, places}, {wanted});
  if (x_gradient.size() > 0) pool_backward(device, pooling, indices, y_gradient, x_gradient);
}

}  // namespace

std::vector<Index> pooling_extents(const std::vector<Index>& x, const PoolingOptions& options) {
  const Window window = window_of(TensorChecks("pooling_extents"), x, options);
  return window.output_extents(x[0], x[1]);
}

void max_pool(const Device& device, const ConstTensorView& x, const TensorView& y,
              const PoolingOptions& options, const std::optional<TensorView>& indices) {
  forward(device, true, x, y, indices, options);
}

void max_pool_backward(const Device& device, const ConstTensorView& indices,
                       const ConstTensorView& y_gradient, const TensorView& x_gradient,
                       const PoolingOptions& options) {
  backward(device, indices, y_gradient, x_gradient, options);
}

void average_pool(const Device& device, const ConstTensorView& x, const TensorView& y,
                  const PoolingOptions& options) {
  forward(device, false, x, y, {}, options);
}

void average_pool_backward(const Device& device, const ConstTensorView& y_gradient,
                           const TensorView& x_gradient, const PoolingOptions& options) {
  backward(device, {}, y_gradient, x_gradient, options);
}

}  // namespace gridkeel::ml

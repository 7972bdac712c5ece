#include <fmt/format.h>
#include <fmt/ranges.h>

#include "elementwise/arithmetic.hpp"
#include "tensor/copy.hpp"
#include "windows/passes.hpp"

namespace gridkeel::ml {
namespace {

Convolution plan(const TensorChecks& check, const std::vector<Index>& x, const std::vector<Index>& weight,
                 const ConvolutionOptions& options) {
  const auto refuse = [&](std::string_view problem) {
    check.refuse(
        fmt::format("x [{}] and the weight [{}] {}", fmt::join(x, ", "), fmt::join(weight, ", "), problem));
  };
  if (x.size() != weight.size() || x.size() < 2)
    refuse("must be [batch, channels, ...] and [filters, channels / groups, ...]");
  const Window window = plan_window(check, x,
                                    {{weight.begin() + 2, weight.end()},
                                     options.stride,
                                     options.padding,
                                     options.padding_after.empty() ? options.padding : options.padding_after,
                                     options.dilation});
  const Index groups = options.groups;
  if (x[1] < 1 || weight[0] < 1) refuse("must have channels and filters");
  if (groups < 1 || x[1] % groups != 0 || weight[0] % groups != 0 || x[1] / groups != weight[1])
    refuse(
        fmt::format("do not fit: the channels and the filters must divide into {} groups, and the weight "
                    "have one group's channels",
                    groups));
  // With room for the channels that the kernels add.
  double taps = 1;
  for (const WindowAxis& axis : window.axes) taps *= axis.taps;
  check.within("the taps times the channels or the filters",
               taps * (static_cast<double>(std::max(x[1], weight[0])) + 64), 0, axis_limit);
  return {window,
          {},
          x[0],
          static_cast<int>(groups),
          static_cast<int>(weight[1]),
          static_cast<int>(weight[0] / groups)};
}

/// `y` is that or its gradient, and may be absent.
Convolution plan(const TensorChecks& check, const Named& x, const Named& weight, const Named& y,
                 const ConvolutionOptions& options) {
  check.layer_type(x);
  const ElementType type = x.tensor->type();
  for (const Named& other : {weight, y}) check.type(other, {type});
  Convolution convolution = plan(check, extents_of(*x.tensor), extents_of(*weight.tensor), options);
  convolution.type = type;
  check.shape(y, convolution.window.output_extents(convolution.batch, weight.tensor->extent(0)));
  check.parameter({"the bias", options.bias}, type, {weight.tensor->extent(0)});
  return convolution;
}

TensorView permuted(const ConstTensorView& tensor, std::initializer_list<int> order) {
  std::vector<Index> extents, strides;
  for (const int axis : order) {
    extents.push_back(tensor.extent(axis));
    strides.push_back(tensor.stride(axis));
  }
  return reshaped(tensor, extents, strides);
}

// In the passes' order.
TensorView as_pixels(const ConstTensorView& tensor, Index groups) {
  return permuted(split_axis(with_three_axes(tensor), 1, groups), {0, 3, 4, 5, 1, 2});
}
TensorView as_filters(const ConstTensorView& weight, Index groups) {
  return permuted(split_axis(with_three_axes(weight), 0, groups), {0, 1, 3, 4, 5, 2});
}

}  // namespace

std::vector<Index> convolution_extents(const std::vector<Index>& x, const std::vector<Index>& weight,
                                       const ConvolutionOptions& options) {
  const Convolution sizes = plan(TensorChecks("convolution_extents"), x, weight, options);
  return sizes.window.output_extents(x[0], weight[0]);
}

void convolution(const Device& device, const ConstTensorView& x, const ConstTensorView& weight,
                 const TensorView& y, const ConvolutionOptions& options) {
  const TensorChecks check(device, "convolution");
  const Named input("x", x), filters("the weight", weight), output("y", y);
  const Convolution sizes = plan(check, input, filters, output, options);
  check.memory({input, filters, {"the bias", options.bias}}, {output});
  if (y.size() == 0) return;
  const Index groups = sizes.groups;
  Matrices bias = options.bias ? Matrices::of(*options.bias) : Matrices{};
  bias.batch_stride = sizes.filters * bias.column_stride;
  convolve(device, sizes, options.winograd, as_pixels(x, groups), as_filters(weight, groups), bias,
           as_pixels(y, groups));
}

void convolution_backward(const Device& device, const ConstTensorView& x, const ConstTensorView& weight,
                          const ConstTensorView& y_gradient, const LayerGradients& gradients,
                          const ConvolutionOptions& options) {
  const TensorChecks check(device, "convolution_backward");
  const Named input("x", x), filters("the weight", weight), given("y's gradient", y_gradient),
      of_x("x's gradient", gradients.x), of_weight("the weight's gradient", gradients.weight),
      of_bias("the bias's gradient", gradients.bias);
  const Convolution sizes = plan(check, input, filters, given, options);
  check.alike(of_x, x);
  check.parameter(of_weight, x.type(), extents_of(weight));
  check.parameter(of_bias, x.type(), {weight.extent(0)});
  check.memory({input, filters, given, {"the bias", options.bias}}, {of_x, of_weight, of_bias});

  if (gradients.bias) sum_into(device, y_gradient, with_unit_axes(*gradients.bias, sizes.window.rank));
  if (gradients.weight && x.size() == 0) fill(device, *gradients.weight, 0);
  if (x.size() == 0 || !(of_x || of_weight)) return;
  const Index groups = sizes.groups;
  const PackedInput packed(device, as_pixels(y_gradient, groups));
  if (gradients.x)
    find_x_gradient(device, sizes, options.winograd, as_filters(weight, groups), packed.view(),
                    as_pixels(*gradients.x, groups));
  if (gradients.weight)
    find_weight_gradient(device, sizes, as_pixels(x, groups), packed.view(),
                         as_filters(*gradients.weight, groups));
}

ConvolutionPath convolution_path(const Device& device, const ConstTensorView& x,
                                 const ConstTensorView& weight, const ConvolutionOptions& options) {
  return path_of(device,
                 plan({device, "convolution_path"}, {"x", x}, {"the weight", weight}, {"y", {}}, options),
                 options.winograd);
}

}  // namespace gridkeel::ml

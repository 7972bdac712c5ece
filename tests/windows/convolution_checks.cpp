#include "windows/convolution_checks.hpp"

#include <algorithm>
#include <cmath>

namespace gridkeel::testing {
namespace {

Expected within_summation_error(const Values& exact, Values sizes, Index terms, double unit) {
  for (double& size : sizes) size *= (terms + 1) * unit;
  return {exact, sizes};
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const ConvolutionCall& call) {
  return stream << name_of(call.type) << (call.winograd ? ", Winograd allowed" : "") << "\nx: " << call.x
                << "\nweight: " << call.weight << "\ny: " << call.y << "\ny's gradient: " << call.y_gradient
                << "\nx's gradient: " << call.x_gradient
                << "\nthe weight's gradient: " << name_of(call.weight_gradient_type()) << ", "
                << call.weight_gradient << "\nbias: " << name_of(call.bias_type()) << ", "
                << Layout{call.bias};
}

ConvolutionCall random_call(Type type, Random& random) {
  ConvolutionCall call{type};
  for (Arrangement* arrangement :
       {&call.x, &call.weight, &call.y, &call.y_gradient, &call.x_gradient, &call.weight_gradient}) {
    *arrangement = random_arrangement(random);
  }
  call.bias = random.pick(all_spacings);
  call.float_bias = random.coin();
  call.float_weight_gradient = random.coin();
  return call;
}

ConvolutionInputs whole_inputs(const ConvolutionShape& shape, Random& random, bool bias) {
  const auto draw = [&](Index count) { return random.whole(count, -8, 8); };
  return {draw(count_of(shape.x())), draw(count_of(shape.weight())), draw(bias ? shape.filters : 0),
          draw(count_of(shape.y()))};
}

ConvolutionInputs real_inputs(const ConvolutionShape& shape, Type type, Random& random, bool bias) {
  const auto draw = [&](Index count) { return all_rounded(type, random.uniform(count)); };
  return {draw(count_of(shape.x())), draw(count_of(shape.weight())), draw(bias ? shape.filters : 0),
          draw(count_of(shape.y()))};
}

ConvolutionResults exact_results(const ConvolutionShape& shape, const ConvolutionInputs& inputs) {
  const reference::Convolution layer = shape.plain();
  return {reference::convolution(layer, inputs.x, inputs.weight, inputs.bias),
          reference::convolution_x_gradient(layer, inputs.weight, inputs.y_gradient),
          reference::convolution_weight_gradient(layer, inputs.x, inputs.y_gradient),
          reference::convolution_bias_gradient(layer, inputs.y_gradient)};
}

ConvolutionResults run(const Device& device, const ConvolutionShape& shape, const ConvolutionInputs& inputs,
                       const ConvolutionCall& call) {
  const Planes x(device, call.type, shape.x(), inputs.x, call.x);
  const Planes weight(device, call.type, shape.weight(), inputs.weight, call.weight);
  const Tensor bias(device, call.bias_type(), {shape.filters}, inputs.bias, {call.bias});
  ml::ConvolutionOptions options = shape.options();
  options.winograd = call.winograd;
  if (!inputs.bias.empty()) options.bias = bias.view();
  REQUIRE(ml::convolution_extents(shape.x(), shape.weight(), options) == shape.y());

  const Planes y(device, call.type, shape.y(), {}, call.y);
  ml::convolution(device, x.view(), weight.view(), y.view(), options);

  const Planes y_gradient(device, call.type, shape.y(), inputs.y_gradient, call.y_gradient);
  const Planes by_x(device, call.type, shape.x(), {}, call.x_gradient);
  const Planes by_weight(device, call.weight_gradient_type(), shape.weight(), {}, call.weight_gradient);
  const Tensor by_bias(device, call.bias_type(), {shape.filters}, {}, {call.bias});
  ml::LayerGradients gradients;
  if (call.wants_x) gradients.x = by_x.view();
  if (call.wants_weight) gradients.weight = by_weight.view();
  if (call.wants_bias) gradients.bias = by_bias.view();
  ml::convolution_backward(device, x.view(), weight.view(), y_gradient.view(), gradients, options);

  const bool inputs_are_untouched =
      x.untouched() && weight.untouched() && bias.untouched() && y_gradient.untouched();
  CHECK(inputs_are_untouched);
  return {y.read(), call.wants_x ? by_x.read() : Values{}, call.wants_weight ? by_weight.read() : Values{},
          call.wants_bias ? by_bias.read() : Values{}};
}

void check_exact(const ConvolutionResults& found, const ConvolutionResults& exact,
                 const ConvolutionCall& call) {
  const auto check = [](const char* what, const Values& actual, const Values& expected, Type type) {
    INFO(what);
    check_equal(actual, all_rounded(type, expected));
  };
  check("y", found.y, exact.y, call.type);
  if (call.wants_x) check("x's gradient", found.x, exact.x, call.type);
  if (call.wants_weight)
    check("the weight's gradient", found.weight, exact.weight, call.weight_gradient_type());
  if (call.wants_bias) check("the bias's gradient", found.bias, exact.bias, call.bias_type());
}

Expected within_winograd_error(const Values& exact, Index terms) {
  const double largest = std::ranges::max(magnitudes(exact));
  return {exact, Values(exact.size(), 10 * std::sqrt(terms) * unit_roundoff(Type::float32) * largest)};
}

void check_within_rounding(const Device& device, const ConvolutionShape& shape,
                           const ConvolutionInputs& inputs, const ConvolutionCall& call) {
  const ConvolutionResults found = run(device, shape, inputs, call), exact = exact_results(shape, inputs);
  const ConvolutionResults sizes =
      exact_results(shape, {magnitudes(inputs.x), magnitudes(inputs.weight), magnitudes(inputs.bias),
                            magnitudes(inputs.y_gradient)});
  // Tensor cores cut their sums off, which costs twice what rounding does.
  const double unit = (is_gpu(device) && call.type != Type::float32 ? 2 : 1) * unit_roundoff(Type::float32);
  const bool winograd = call.winograd && call.type == Type::float32 && shape.suits_winograd();
  const auto expect = [&](Values ConvolutionResults::* result, Index terms) {
    return winograd ? within_winograd_error(exact.*result, terms)
                    : within_summation_error(exact.*result, sizes.*result, terms, unit);
  };
  const Index taps = count_of(shape.window), pixels = count_of(shape.y()) / shape.filters;
  check_close("y", found.y, expect(&ConvolutionResults::y, shape.channels / shape.groups * taps), call.type);
  check_close("x's gradient", found.x, expect(&ConvolutionResults::x, shape.filters / shape.groups * taps),
              call.type);
  check_close("the weight's gradient", found.weight,
              within_summation_error(exact.weight, sizes.weight, pixels, unit), call.weight_gradient_type());
  check_close("the bias's gradient", found.bias, within_summation_error(exact.bias, sizes.bias, pixels, unit),
              call.bias_type());
}

}  // namespace gridkeel::testing

#include "elementwise/curves.hpp"
#include "elementwise/fold.cuh"
#include "gridkeel/ml/elementwise.hpp"
#include "tensor/checks.hpp"

namespace gridkeel::ml {
namespace {

struct Value {
  GK_HD float operator()(float x, float alpha, float weight, float bias) const {
    return weight * HyperbolicTangent(alpha * x).value + bias;
  }
};

/// By x, alpha, the weight and the bias.
struct Slopes {
  GK_HD Floats<4> operator()(float x, float gradient, float alpha, float weight) const {
    const HyperbolicTangent curve(alpha * x);
    const float by_product = gradient * weight * curve.slope;
    return {alpha * by_product, x * by_product, gradient * curve.value, gradient};
  }
};

void check_layer(const TensorChecks& check, const Named& x, const DynamicTanh& layer) {
  const Named alpha("alpha", layer.alpha), weight("the weight", layer.weight), bias("the bias", layer.bias);
  check.layer_type(x);
  check.one_element(alpha);
  for (const Named& parameter : {alpha, weight, bias}) check.parameter_type(parameter, x.tensor->type());
  for (const Named& parameter : {weight, bias}) check.broadcasts(parameter, x);
}

void check_gradient(const TensorChecks& check, const Named& gradient, const MaybeTensor& parameter,
                    ElementType type) {
  if (!gradient) return;
  if (!parameter) check.refuse(describe(gradient) + " is asked for, but there is no such parameter");
  check.parameter(gradient, type, extents_of(*parameter.tensor));
}

}  // namespace

void dynamic_tanh(const Device& device, const ConstTensorView& x, const DynamicTanh& layer,
                  const TensorView& y) {
  const TensorChecks check(device, "dynamic_tanh");
  check_layer(check, {"x", x}, layer);
  check.alike({"y", y}, x);
  check.memory({{"x", x}, {"alpha", layer.alpha}, {"the weight", layer.weight}, {"the bias", layer.bias}},
               {{"y", y}});
  with_layer_type(x.type(), [&]<class T>(T) {
    // Nothing is folded, but a walk reads the parameters only once.
    fold<Adding, 1>(device, extents_of(x), Value{}, 1, {y}, as<T>(x), as<Scalar<T>>(as_scalar(layer.alpha)),
                    as<Steady<T>>(layer.weight, 1), as<Steady<T>>(layer.bias));
  });
}

void dynamic_tanh_backward(const Device& device, const ConstTensorView& x, const DynamicTanh& layer,
                           const ConstTensorView& y_gradient, const DynamicTanhGradients& gradients) {
  const TensorChecks check(device, "dynamic_tanh_backward");
  const Named given("y's gradient", y_gradient), of_x("x's gradient", gradients.x),
      of_alpha("alpha's gradient", gradients.alpha), of_weight("the weight's gradient", gradients.weight),
      of_bias("the bias's gradient", gradients.bias);
  check_layer(check, {"x", x}, layer);
  check.alike(given, x);
  check.alike(of_x, x);
  check_gradient(check, of_alpha, layer.alpha, x.type());
  check_gradient(check, of_weight, layer.weight, x.type());
  check_gradient(check, of_bias, layer.bias, x.type());
  check.memory(
      {{"x", x}, {"alpha", layer.alpha}, {"the weight", layer.weight}, {"the bias", layer.bias}, given},
      {of_x, of_alpha, of_weight, of_bias});
  const auto by_alpha = gradients.alpha ? std::optional(as_scalar(*gradients.alpha)) : std::nullopt;
  with_layer_type(x.type(), [&]<class T>(T) {
    fold<Adding, 1>(device, extents_of(x), Slopes{}, 1, {of_x, by_alpha, of_weight, of_bias}, as<T>(x),
                    as<T>(y_gradient), as<Scalar<T>>(as_scalar(layer.alpha)), as<Steady<T>>(layer.weight, 1));
  });
}

}  // namespace gridkeel::ml

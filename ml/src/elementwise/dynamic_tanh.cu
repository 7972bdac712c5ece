#include "elementwise/activations.hpp"
#include "elementwise/fold.cuh"
#include "elementwise/transform.cuh"
#include "gridkeel/ml/elementwise.hpp"
#include "tensor/checks.hpp"

namespace gridkeel::ml {
namespace {

using activations::Tanh;

struct Value {
  GK_HD float operator()(float x, float alpha, float weight, float bias) const {
    return weight * Tanh::value(alpha * x) + bias;
  }
};

struct ByX {
  GK_HD float operator()(float x, float gradient, float alpha, float weight) const {
    return alpha * Tanh::pull_back(alpha * x, gradient * weight);
  }
};

struct ByAlpha {
  GK_HD float operator()(float x, float gradient, float alpha, float weight) const {
    return x * Tanh::pull_back(alpha * x, gradient * weight);
  }
};

struct ByWeight {
  GK_HD float operator()(float x, float gradient, float alpha) const {
    return gradient * Tanh::value(alpha * x);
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
    transform<T>(device, extents_of(x), Value{}, {y}, as<T>(x), as<OrFloat<T>>(as_scalar(layer.alpha)),
                 as<OrFloat<T>>(layer.weight, 1), as<OrFloat<T>>(layer.bias));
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
  const std::vector<Index> extents = extents_of(x);
  const ConstTensorView scalar = as_scalar(layer.alpha);
  with_layer_type(x.type(), [&]<class T>(T) {
    const auto input = as<T>(x), gradient = as<T>(y_gradient);
    const auto alpha = as<OrFloat<T>>(scalar), weight = as<OrFloat<T>>(layer.weight, 1);
    if (of_x) transform<T>(device, extents, ByX{}, {of_x}, input, gradient, alpha, weight);
    if (gradients.alpha)
      fold<Adding>(device, extents, ByAlpha{}, 1, {as_scalar(*gradients.alpha)}, input, gradient, alpha,
                   weight);
    fold<Adding>(device, extents, ByWeight{}, 1, {of_weight}, input, gradient, alpha);
  });
  if (gradients.bias) sum_into(device, y_gradient, *gradients.bias);
}

}  // namespace gridkeel::ml

#include "elementwise/activations.hpp"
#include "elementwise/transform.cuh"
#include "gridkeel/ml/elementwise.hpp"
#include "tensor/checks.hpp"

namespace gridkeel::ml {
namespace {

template <class Curve>
struct Value {
  Curve curve;
  GK_HD float operator()(float x) const { return curve.value(x); }
};

template <class Curve>
struct PullBack {
  Curve curve;
  GK_HD float operator()(float x, float gradient) const { return curve.pull_back(x, gradient); }
};

/// Calls body(curve).
template <class Body>
void with_curve(const TensorChecks& check, Activation activation, const ActivationOptions& options,
                const Body& body) {
  using namespace activations;
  check.finite("negative_slope", options.negative_slope);
  check.finite("alpha", options.alpha);
  check.finite("beta", options.beta);
  check.finite("threshold", options.threshold);
  if (options.beta == 0) check.refuse("beta must not be 0");
  switch (activation) {
    case Activation::none:
      return body(None{});
    case Activation::relu:
      return body(Relu{});
    case Activation::gelu:
      return body(Gelu{});
    case Activation::gelu_tanh:
      return body(GeluTanh{});
    case Activation::swish:
      return body(Swish{});
    case Activation::leaky_relu:
      return body(LeakyRelu{static_cast<float>(options.negative_slope)});
    case Activation::elu:
      return body(Elu{static_cast<float>(options.alpha)});
    case Activation::mish:
      return body(Mish{});
    case Activation::softplus:
      return body(Softplus{static_cast<float>(options.beta), static_cast<float>(1 / options.beta),
                           static_cast<float>(options.threshold)});
    case Activation::sigmoid:
      return body(Logistic{});
    case Activation::hard_sigmoid:
      return body(HardSigmoid{});
    case Activation::tanh:
      return body(Tanh{});
  }
  check.refuse("there is no activation " + std::to_string(static_cast<int>(activation)));
}

}  // namespace

void activate(const Device& device, Activation activation, const ConstTensorView& x, const TensorView& y,
              const ActivationOptions& options) {
  const TensorChecks check(device, "activate");
  const Named input("x", x), output("y", y);
  check.layer_type(input);
  check.alike(output, x);
  check.memory({input.unless(y)}, {output});
  with_curve(check, activation, options, [&]<class Curve>(const Curve& curve) {
    with_layer_type(x.type(), [&]<class T>(T) {
      transform<T>(device, extents_of(x), Value<Curve>{curve}, {y}, as<T>(x));
    });
  });
}

void activate_backward(const Device& device, Activation activation, const ConstTensorView& x,
                       const ConstTensorView& y_gradient, const TensorView& x_gradient,
                       const ActivationOptions& options) {
  const TensorChecks check(device, "activate_backward");
  const Named input("x", x), given("y's gradient", y_gradient), wanted("x's gradient", x_gradient);
  check.layer_type(input);
  check.alike(given, x);
  check.alike(wanted, x);
  check.memory({input, given.unless(x_gradient)}, {wanted});
  with_curve(check, activation, options, [&]<class Curve>(const Curve& curve) {
    with_layer_type(x.type(), [&]<class T>(T) {
      transform<T>(device, extents_of(x), PullBack<Curve>{curve}, {x_gradient}, as<T>(x), as<T>(y_gradient));
    });
  });
}

}  // namespace gridkeel::ml

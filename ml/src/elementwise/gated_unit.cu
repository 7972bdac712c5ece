#include "elementwise/activations.hpp"
#include "elementwise/transform.cuh"
#include "gridkeel/ml/elementwise.hpp"
#include "tensor/checks.hpp"

namespace gridkeel::ml {
namespace {

template <class Curve>
struct Gated {
  GK_HD float operator()(float gate, float value) const { return Curve::value(gate) * value; }
};

template <class Curve>
struct GatedSlopes {
  GK_HD Floats<2> operator()(float gate, float value, float gradient) const {
    return {Curve::pull_back(gate, gradient * value), gradient * Curve::value(gate)};
  }
};

/// Calls body(curve, T{}).
template <class Body>
void with_curve_and_type(const TensorChecks& check, Activation activation, ElementType type,
                         const Body& body) {
  with_layer_type(type, [&](auto element) {
    if (activation == Activation::swish) return body(activations::Swish{}, element);
    if (activation == Activation::gelu) return body(activations::Gelu{}, element);
    if (activation == Activation::gelu_tanh) return body(activations::GeluTanh{}, element);
    check.refuse("activation " + std::to_string(static_cast<int>(activation)) +
                 " is not swish, gelu or gelu_tanh");
  });
}

}  // namespace

void gated_unit(const Device& device, Activation activation, const ConstTensorView& gate,
                const ConstTensorView& value, const TensorView& y) {
  const TensorChecks check(device, "gated_unit");
  const Named first("the gate", gate), second("the value", value), output("y", y);
  check.layer_type(first);
  for (const Named& other : {second, output}) check.alike(other, gate);
  check.memory({first, second}, {output});
  with_curve_and_type(check, activation, gate.type(), [&]<class Curve, class T>(Curve, T) {
    transform<T>(device, extents_of(y), Gated<Curve>{}, {y}, as<T>(gate), as<T>(value));
  });
}

void gated_unit_backward(const Device& device, Activation activation, const ConstTensorView& gate,
                         const ConstTensorView& value, const ConstTensorView& y_gradient,
                         const PairGradients& gradients) {
  const TensorChecks check(device, "gated_unit_backward");
  const Named first("the gate", gate), second("the value", value), given("y's gradient", y_gradient),
      of_first("the gate's gradient", gradients.first), of_second("the value's gradient", gradients.second);
  check.layer_type(first);
  for (const Named& other : {second, given, of_first, of_second}) check.alike(other, gate);
  check.memory({first, second, given}, {of_first, of_second});
  with_curve_and_type(check, activation, gate.type(), [&]<class Curve, class T>(Curve, T) {
    transform<T>(device, extents_of(gate), GatedSlopes<Curve>{}, {of_first, of_second}, as<T>(gate),
                 as<T>(value), as<T>(y_gradient));
  });
}

}  // namespace gridkeel::ml

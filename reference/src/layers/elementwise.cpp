#include "gridkeel/reference/layers/elementwise.hpp"

#include <numbers>

#include "../require.hpp"

namespace gridkeel::reference::layers {
namespace {

constexpr double cubic = 0.044715;
constexpr double root_two_over_pi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;

Inexact sigmoid(Inexact x) { return 1 / (1 + exp(-x)); }
Inexact normal_distribution(Inexact x) { return 0.5 * (1 + erf(x / std::numbers::sqrt2)); }
Inexact gelu_tanh_gate(Inexact x) { return tanh(root_two_over_pi * (x + cubic * x * x * x)); }
Inexact mish_gate(Inexact x) { return tanh(log1p(exp(x))); }

Inexact value_at(const Activation& f, Inexact x) {
  switch (f.curve) {
    case Curve::relu:
      return positive_part(x);
    case Curve::gelu:
      return x * normal_distribution(x);
    case Curve::gelu_tanh:
      return 0.5 * x * (1 + gelu_tanh_gate(x));
    case Curve::swish:
      return x * sigmoid(x);
    case Curve::leaky_relu:
      return x.value > 0 ? x : f.negative_slope * x;
    case Curve::elu:
      return x.value > 0 ? x : f.alpha * expm1(x);
    case Curve::mish:
      return x * mish_gate(x);
    case Curve::softplus:
      return f.beta * x.value > f.threshold ? x : log1p(exp(f.beta * x)) / f.beta;
    case Curve::sigmoid:
      return sigmoid(x);
    case Curve::hard_sigmoid:
      return x.value > 3 ? 1 : positive_part(x / 6 + 0.5);
    case Curve::tanh:
      return tanh(x);
    default:
      return x;
  }
}

Inexact slope_at(const Activation& f, Inexact x) {
  switch (f.curve) {
    case Curve::relu:
      return x.value > 0 ? 1 : 0;
    case Curve::gelu:
      return normal_distribution(x) + x * (root_two_over_pi / 2) * exp(-0.5 * x * x);
    case Curve::gelu_tanh: {
      const Inexact t = gelu_tanh_gate(x);
      return 0.5 * (1 + t + x * (1 - t * t) * root_two_over_pi * (1 + 3 * cubic * x * x));
    }
    case Curve::swish: {
      const Inexact s = sigmoid(x);
      return s * (1 + x * (1 - s));
    }
    case Curve::leaky_relu:
      return x.value > 0 ? 1 : f.negative_slope;
    case Curve::elu:
      return x.value > 0 ? 1 : f.alpha * exp(x);
    case Curve::mish: {
      const Inexact t = mish_gate(x);
      return t + x * (1 - t * t) * sigmoid(x);
    }
    case Curve::softplus:
      return f.beta * x.value > f.threshold ? 1 : sigmoid(f.beta * x);
    case Curve::sigmoid: {
      const Inexact s = sigmoid(x);
      return s * (1 - s);
    }
    case Curve::hard_sigmoid:
      return std::abs(x.value) < 3 ? Inexact(1) / 6 : 0;
    case Curve::tanh: {
      // 1 - tanh^2, in the form that does not cancel.
      const Inexact e = exp(-2 * abs(x));
      return 4 * e / (1 + e) / (1 + e);
    }
    default:
      return 1;
  }
}

Array scaled(Array array, Inexact factor) {
  for (Inexact& value : array.values) value = factor * value;
  return array;
}

}  // namespace

Array add(const Array& a, const Array& b, const Shape& shape, double alpha) {
  Array result = broadcast(a, shape);
  const Array other = broadcast(b, shape);
  for (std::int64_t i = 0; i < result.size(); ++i) result[i] = result[i] + alpha * other[i];
  return result;
}

Arrays add_backward(const Shape& a, const Shape& b, const Array& gradient, double alpha) {
  return {sum_to(gradient, a), scaled(sum_to(gradient, b), alpha)};
}

Array multiply(const Array& a, const Array& b, const Shape& shape) {
  Array result = broadcast(a, shape);
  const Array other = broadcast(b, shape);
  for (std::int64_t i = 0; i < result.size(); ++i) result[i] = result[i] * other[i];
  return result;
}

Arrays multiply_backward(const Array& a, const Array& b, const Array& gradient) {
  return {sum_to(multiply(gradient, b, gradient.shape), a.shape),
          sum_to(multiply(gradient, a, gradient.shape), b.shape)};
}

Array activate(const Activation& activation, Array x) {
  for (Inexact& value : x.values) value = value_at(activation, value);
  return x;
}

Array activate_backward(const Activation& activation, Array x, const Array& gradient) {
  require_size("the gradient", gradient.size(), x.size());
  for (std::int64_t i = 0; i < x.size(); ++i) x[i] = gradient[i] * slope_at(activation, x[i]);
  return x;
}

Array gated_unit(const Activation& activation, const Array& gate, const Array& value) {
  return multiply(activate(activation, gate), value, gate.shape);
}

Arrays gated_unit_backward(const Activation& activation, const Array& gate, const Array& value,
                           const Array& gradient) {
  Arrays by = multiply_backward(activate(activation, gate), value, gradient);
  by[0] = activate_backward(activation, gate, by[0]);
  return by;
}

Array dynamic_tanh(const Array& x, const Array& alpha, const Array& weight, const Array& bias) {
  return add(multiply(activate({Curve::tanh}, scaled(x, alpha[0])), weight, x.shape), bias, x.shape);
}

Arrays dynamic_tanh_backward(const Array& x, const Array& alpha, const Array& weight, const Array& bias,
                             const Array& gradient) {
  const Array argument = scaled(x, alpha[0]);
  const Arrays outer = multiply_backward(activate({Curve::tanh}, argument), weight, gradient);
  const Arrays inner =
      multiply_backward(x, reshape(alpha, {}), activate_backward({Curve::tanh}, argument, outer[0]));
  return {inner[0], reshape(inner[1], alpha.shape), outer[1], sum_to(gradient, bias.shape)};
}

}  // namespace gridkeel::reference::layers

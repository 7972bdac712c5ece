#pragma once

// Operators that treat each element alone, as PyTorch defines them.

#include "gridkeel/reference/layers/arrays.hpp"

namespace gridkeel::reference::layers {

/// a + alpha b, where both broadcast to `shape`.
Array add(const Array& a, const Array& b, const Shape& shape, double alpha = 1);
Arrays add_backward(const Shape& a, const Shape& b, const Array& gradient, double alpha = 1);

Array multiply(const Array& a, const Array& b, const Shape& shape);
Arrays multiply_backward(const Array& a, const Array& b, const Array& gradient);

enum class Curve : std::uint8_t {
  identity,
  relu,
  gelu,
  gelu_tanh,
  swish,
  leaky_relu,
  elu,
  mish,
  softplus,
  sigmoid,
  hard_sigmoid,
  tanh
};

struct Activation {
  Curve curve = Curve::identity;
  double negative_slope = 0.01, alpha = 1, beta = 1, threshold = 20;
};

Array activate(const Activation& activation, Array x);
Array activate_backward(const Activation& activation, Array x, const Array& gradient);

/// activation(gate) value.
Array gated_unit(const Activation& activation, const Array& gate, const Array& value);
Arrays gated_unit_backward(const Activation& activation, const Array& gate, const Array& value,
                           const Array& gradient);

/// weight tanh(alpha x) + bias.
Array dynamic_tanh(const Array& x, const Array& alpha, const Array& weight, const Array& bias);
Arrays dynamic_tanh_backward(const Array& x, const Array& alpha, const Array& weight, const Array& bias,
                             const Array& gradient);

}  // namespace gridkeel::reference::layers

#pragma once

#include "elementwise/curves.hpp"
#include "gridkeel/ml/gemm.hpp"

namespace gridkeel::ml {

/// (1 + tanh u) / 2 = sigmoid(2 u), so GELU's approximation is x sigmoid(linear x (1 + cubic x^2)).
constexpr double gelu_tanh_linear = 1.5957691216057307118, gelu_tanh_cubic = 0.044715;

/// The activations that a product fuses.
template <class Real>
GK_HD Real activate(Activation activation, Real x) {
  switch (activation) {
    case Activation::relu:
      return x < 0 ? 0 : x;
    case Activation::gelu:
      return x * normal_cdf(x);
    case Activation::gelu_tanh:
      return x * sigmoid(Real(gelu_tanh_linear) * x * (1 + Real(gelu_tanh_cubic) * x * x));
    case Activation::swish:
      return x * sigmoid(x);
    default:
      return x;
  }
}

}  // namespace gridkeel::ml

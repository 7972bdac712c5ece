#pragma once

#include <cstdint>

namespace gridkeel::ml {

/// Each gives NaN for NaN. gemm() fuses the first five.
enum class Activation : std::uint8_t {
  none,
  relu,          ///< max(x, 0)
  gelu,          ///< x (1 + erf(x / sqrt 2)) / 2
  gelu_tanh,     ///< x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2
  swish,         ///< x / (1 + exp(-x)), PyTorch's silu
  leaky_relu,    ///< x if x > 0, else negative_slope x
  elu,           ///< x if x > 0, else alpha (exp(x) - 1)
  mish,          ///< x tanh(log(1 + exp(x)))
  softplus,      ///< log(1 + exp(beta x)) / beta, and x where beta x > threshold
  sigmoid,       ///< 1 / (1 + exp(-x))
  hard_sigmoid,  ///< x / 6 + 1 / 2, kept within [0, 1]
  tanh,
};

/// The constants in those formulas. They are finite, and beta is not 0.
struct ActivationOptions {
  double negative_slope = 0.01;
  double alpha = 1;
  double beta = 1, threshold = 20;
};

}  // namespace gridkeel::ml

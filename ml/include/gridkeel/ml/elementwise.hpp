#pragma once

// Operators that treat each element alone. See layers.hpp for what they share.

#include "gridkeel/ml/activation.hpp"
#include "gridkeel/ml/layers.hpp"

namespace gridkeel::ml {

// For these two, a and b broadcast to out's shape by NumPy's rule, and `out` may be either of them itself.
// Their gradients are summed over the axes that were broadcast.

/// out = a + alpha b.
void add(const Device& device, const ConstTensorView& a, const ConstTensorView& b, const TensorView& out,
         double alpha = 1);
void add_backward(const Device& device, const ConstTensorView& out_gradient, const PairGradients& gradients,
                  double alpha = 1);

void multiply(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
              const TensorView& out);
void multiply_backward(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                       const ConstTensorView& out_gradient, const PairGradients& gradients);

/// `y` may be `x` itself.
void activate(const Device& device, Activation activation, const ConstTensorView& x, const TensorView& y,
              const ActivationOptions& options = {});
/// `x_gradient` may be `y_gradient` itself.
void activate_backward(const Device& device, Activation activation, const ConstTensorView& x,
                       const ConstTensorView& y_gradient, const TensorView& x_gradient,
                       const ActivationOptions& options = {});

/// y = activation(gate) value, all of one shape: SwiGLU with swish, and GeGLU with gelu or gelu_tanh. It
/// takes no other activation. The two may be windows of one tensor.
void gated_unit(const Device& device, Activation activation, const ConstTensorView& gate,
                const ConstTensorView& value, const TensorView& y);
void gated_unit_backward(const Device& device, Activation activation, const ConstTensorView& gate,
                         const ConstTensorView& value, const ConstTensorView& y_gradient,
                         const PairGradients& gradients);

/// Parameters. `alpha` has one element, and the others broadcast to x's shape.
struct DynamicTanh {
  ConstTensorView alpha;
  std::optional<ConstTensorView> weight = {}, bias = {};
};

/// A weight's or a bias's gradient needs that parameter.
struct DynamicTanhGradients {
  std::optional<TensorView> x = {}, alpha = {}, weight = {}, bias = {};
};

/// y = weight tanh(alpha x) + bias.
void dynamic_tanh(const Device& device, const ConstTensorView& x, const DynamicTanh& layer,
                  const TensorView& y);
void dynamic_tanh_backward(const Device& device, const ConstTensorView& x, const DynamicTanh& layer,
                           const ConstTensorView& y_gradient, const DynamicTanhGradients& gradients);

}  // namespace gridkeel::ml

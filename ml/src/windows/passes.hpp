#pragma once

// A convolution's three passes, on tensors with any strides:
//
//     x and y   [batch, three axes, group, channel or filter]
//     weight    [group, filter, three axes, channel]

#include "tensor/scratch.hpp"
#include "windows/convolution.hpp"

namespace gridkeel::ml {

/// A tensor in C order with no gaps, at an aligned address: where it lies, or else as a copy.
class PackedInput {
 public:
  /// Zeros fill the last axis up to `length`.
  PackedInput(const Device& device, const ConstTensorView& tensor, Index length);
  PackedInput(const Device& device, const ConstTensorView& tensor)
      : PackedInput(device, tensor, tensor.extent(-1)) {}

  const ConstTensorView& view() const { return view_; }

 private:
  std::optional<ScratchTensor> copy_;
  ConstTensorView view_;
};

ConvolutionPath path_of(const Device& device, const Convolution& convolution, bool allows_winograd);

void convolve(const Device& device, const Convolution& convolution, bool allows_winograd,
              const ConstTensorView& x, const ConstTensorView& weight, const Matrices& bias,
              const TensorView& y);

void find_x_gradient(const Device& device, const Convolution& convolution, bool allows_winograd,
                     const ConstTensorView& weight, const ConstTensorView& y_gradient,
                     const TensorView& x_gradient);

void find_weight_gradient(const Device& device, const Convolution& convolution, const ConstTensorView& x,
                          const ConstTensorView& y_gradient, const TensorView& weight_gradient);

}  // namespace gridkeel::ml

#pragma once

// Convolution along 1, 2 or 3 axes. See layers.hpp for what the operators share.
//
// The axes come in PyTorch's order: x is [batch, channels, ...], the weight [filters, channels / groups, ...]
// and y [batch, filters, ...]. The kernels want the channels to lie next to each other in memory, as in NHWC;
// any other tensor is copied on the way.

#include <cstdint>
#include <vector>

#include "gridkeel/ml/layers.hpp"

namespace gridkeel::ml {

/// Each list has an entry for each axis that the window moves along, or one for all.
struct ConvolutionOptions {
  /// A parameter, [filters].
  std::optional<ConstTensorView> bias = {};
  std::vector<Index> stride = {1};
  /// Zeros before each axis, and as many after it unless `padding_after` is given.
  std::vector<Index> padding = {0}, padding_after = {};
  std::vector<Index> dilation = {1};
  /// It divides the channels and the filters.
  Index groups = 1;
  /// Lets float take Winograd's F(4 x 4, 3 x 3). Its error is some ten times the plain sum's, relative to the
  /// largest results nearby, and a NaN or an infinity spreads over 4 x 4 of them.
  bool winograd = true;
};

/// y's extents. The channels, the filters, the weight's window and y's plane are not empty; the batch may be.
std::vector<Index> convolution_extents(const std::vector<Index>& x, const std::vector<Index>& weight,
                                       const ConvolutionOptions& options = {});

/// y[n, f, o] = bias[f] + the sum over f's group's channels c, and over t, of
/// weight[f, c, t] x[n, c, o stride - padding + t dilation]. The weight has x's type.
void convolution(const Device& device, const ConstTensorView& x, const ConstTensorView& weight,
                 const TensorView& y, const ConvolutionOptions& options = {});

/// The weight's gradient may be float.
void convolution_backward(const Device& device, const ConstTensorView& x, const ConstTensorView& weight,
                          const ConstTensorView& y_gradient, const LayerGradients& gradients,
                          const ConvolutionOptions& options = {});

/// Later releases may add paths, and send a convolution down another.
enum class ConvolutionPath : std::uint8_t { cpu, direct, winograd, hopper_tensor_cores, warp_tiles };

/// Which kernel convolution() runs for these arguments.
ConvolutionPath convolution_path(const Device& device, const ConstTensorView& x,
                                 const ConstTensorView& weight, const ConvolutionOptions& options = {});

}  // namespace gridkeel::ml

#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "gridkeel/ml/tensor.hpp"

namespace gridkeel::bench {

enum class ConvolutionPass : std::uint8_t { forward, x_gradient, weight_gradient };

/// The tensors are packed, all with the channels first or all with them last. A pass writes one of them from
/// the other two: y, or the gradient by x or by the weight, for which `y` holds y's gradient.
struct ConvolutionCall {
  ConvolutionPass pass;
  ml::TensorView x, weight, y;
  Index stride, padding, groups;

  const ml::TensorView& result() const {
    return pass == ConvolutionPass::forward ? y : pass == ConvolutionPass::x_gradient ? x : weight;
  }
};

struct CudnnAlgorithm {
  /// In the pass's enumeration.
  int number;
  std::function<void()> run;
};

/// Those that cuDNN's search finds to be nearly the fastest. They sum in float, 16-bit types on tensor cores
/// and float without TF32. Throws Skipped if there is none, no GPU, or no cuDNN in this build.
std::vector<CudnnAlgorithm> cudnn_algorithms(const Device& device, const ConvolutionCall& call);

}  // namespace gridkeel::bench

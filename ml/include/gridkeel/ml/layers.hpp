#pragma once

// What the layer operators share. Unless its comment says otherwise, each
//  - enqueues its work and returns, and gives the same bits for the same values, strides and alignment;
//  - takes float, Half or BFloat16 with any strides, computes in float, and rounds each result once;
//  - wants one type for all its tensors, though a *parameter*, a parameter's gradient, a loss and a loss's
//    gradient may each be float;
//  - has PyTorch's definition and defaults, at kinks too.
// A backward pass takes a loss's gradient by the forward pass's result, and overwrites those by its
// arguments.

#include <optional>

#include "gridkeel/ml/tensor.hpp"

namespace gridkeel::ml {

// Each gradient has its argument's shape. One that is left out is not computed.

/// By a call's first two tensors.
struct PairGradients {
  std::optional<TensorView> first = {}, second = {};
};

/// By a layer's input and its parameters. The bias's may be asked for though no bias is given, and so may a
/// norm's weight's.
struct LayerGradients {
  std::optional<TensorView> x = {}, weight = {}, bias = {};
};

}  // namespace gridkeel::ml

#pragma once

// Operators that reduce each row and then rewrite it. See layers.hpp for what they share. In the softmaxes
// and the layer, RMS and group norms, `y` may be `x` itself.

#include "gridkeel/ml/layers.hpp"

namespace gridkeel::ml {

/// y = exp(x) / sum exp(x) along an axis. A row that is all -infinity gives NaN.
void softmax(const Device& device, const ConstTensorView& x, const TensorView& y, int axis = -1);
/// From the forward pass's result.
void softmax_backward(const Device& device, const ConstTensorView& y, const ConstTensorView& y_gradient,
                      const TensorView& x_gradient, int axis = -1);

/// y = x - log sum exp(x).
void log_softmax(const Device& device, const ConstTensorView& x, const TensorView& y, int axis = -1);
void log_softmax_backward(const Device& device, const ConstTensorView& y, const ConstTensorView& y_gradient,
                          const TensorView& x_gradient, int axis = -1);

struct NormOptions {
  /// Parameters, with the shape of a row.
  std::optional<ConstTensorView> weight = {}, bias = {};
  /// Not negative. Without it 1e-5, and for rms_norm() 2^-23.
  std::optional<double> epsilon = {};
  /// How many of the last axes make a row: at least 1.
  int axes = 1;
};

// The backward passes find the statistics again, so the forward passes keep nothing.

/// y = weight (x - mean) / sqrt(variance + epsilon) + bias, with the biased variance.
void layer_norm(const Device& device, const ConstTensorView& x, const TensorView& y,
                const NormOptions& options = {});
void layer_norm_backward(const Device& device, const ConstTensorView& x, const ConstTensorView& y_gradient,
                         const LayerGradients& gradients, const NormOptions& options = {});

/// y = weight x / sqrt(mean(x^2) + epsilon) + bias.
void rms_norm(const Device& device, const ConstTensorView& x, const TensorView& y,
              const NormOptions& options = {});
void rms_norm_backward(const Device& device, const ConstTensorView& x, const ConstTensorView& y_gradient,
                       const LayerGradients& gradients, const NormOptions& options = {});

struct GroupNormOptions {
  /// Parameters, [channels].
  std::optional<ConstTensorView> weight = {}, bias = {};
  double epsilon = 1e-5;
};

/// layer_norm() over each sample's groups of neighbouring channels, for x [batch, channels, ...] of up to 7
/// axes.
void group_norm(const Device& device, const ConstTensorView& x, Index groups, const TensorView& y,
                const GroupNormOptions& options = {});
void group_norm_backward(const Device& device, const ConstTensorView& x, Index groups,
                         const ConstTensorView& y_gradient, const LayerGradients& gradients,
                         const GroupNormOptions& options = {});

struct SpectralNormOptions {
  /// With 0, u and v stay as they are.
  int iterations = 1;
  /// normalize(v) = v / max(|v|, epsilon).
  double epsilon = 1e-12;
};

/// Repeats u = normalize(W v) and v = normalize(W' u), then writes out = W / sigma with sigma = u' W v, as
/// torch.nn.utils.parametrizations.spectral_norm does. W is [rows, columns]; u [rows] and v [columns] are
/// floats that the caller keeps between calls, random at first. `sigma`, if wanted, is one float.
void spectral_norm(const Device& device, const ConstTensorView& weight, const TensorView& u,
                   const TensorView& v, const TensorView& out, const std::optional<TensorView>& sigma = {},
                   const SpectralNormOptions& options = {});
/// With u and v as spectral_norm() left them, which count as constants.
void spectral_norm_backward(const Device& device, const ConstTensorView& weight, const ConstTensorView& u,
                            const ConstTensorView& v, const ConstTensorView& out_gradient,
                            const TensorView& weight_gradient);

}  // namespace gridkeel::ml

#pragma once

// A network's layers. Each takes a batch x [rows, input.size()] to y [rows, output.size()]. Its backward pass
// takes the loss's gradient by y, and gives those by its parameters and, if asked, by x.

#include <optional>
#include <random>
#include <variant>

#include "training/tensor.hpp"

namespace gridkeel::apps {

/// What all the layers of a network are made with.
struct LayerSetup {
  Device device;
  /// Of everything that passes between layers.
  ml::ElementType type;
  /// The most rows at a time.
  Index batch;
  std::mt19937_64 random;
};

/// Numbers that are learnt. They are kept in float, since 16 bits would round most steps away, and the layers
/// read a copy that is rounded to their type.
struct Parameter {
  Parameter(const LayerSetup& setup, const std::vector<Index>& extents, const std::vector<float>& start);

  Tensor value, gradient, velocity, rounded;
};

using Batch = ml::TensorView;

/// y = x weight' + bias.
struct Linear {
  Linear(LayerSetup& setup, const ImageShape& from, Index outputs);
  void forward(const Device& device, const Batch& x, const Batch& y) const;
  void backward(const Device& device, const Batch& x, const Batch& by_y,
                const std::optional<Batch>& by_x) const;

  ImageShape input, output;
  Parameter weight, bias;
  /// One for each row, to sum over the batch with.
  Tensor ones;
};

/// With a window of 3 x 3, and padding that keeps the image's size. A row of the weight is one filter.
struct Convolution {
  Convolution(LayerSetup& setup, const ImageShape& from, Index filters);
  void forward(const Device& device, const Batch& x, const Batch& y) const;
  void backward(const Device& device, const Batch& x, const Batch& by_y,
                const std::optional<Batch>& by_x) const;

  ImageShape input, output, window;
  Parameter weight, bias;
};

/// Over squares of 2 x 2, which halves each side, rounding up.
struct MaxPool {
  MaxPool(LayerSetup& setup, const ImageShape& from);
  void forward(const Device& device, const Batch& x, const Batch& y) const;
  void backward(const Device& device, const Batch& x, const Batch& by_y,
                const std::optional<Batch>& by_x) const;

  ImageShape input, output;
  /// Where the last forward pass found each maximum.
  Tensor places;
};

/// Over all of a row.
struct LayerNorm {
  LayerNorm(LayerSetup& setup, const ImageShape& from);
  void forward(const Device& device, const Batch& x, const Batch& y) const;
  void backward(const Device& device, const Batch& x, const Batch& by_y,
                const std::optional<Batch>& by_x) const;

  ImageShape input, output;
  Parameter weight, bias;
};

struct Relu {
  Relu(LayerSetup& /*setup*/, const ImageShape& from) : input(from), output(from) {}
  static void forward(const Device& device, const Batch& x, const Batch& y);
  static void backward(const Device& device, const Batch& x, const Batch& by_y,
                       const std::optional<Batch>& by_x);

  ImageShape input, output;
};

using Layer = std::variant<Linear, Convolution, MaxPool, LayerNorm, Relu>;

}  // namespace gridkeel::apps

#pragma once

// The operators own no memory: they take views. Here is the little that a program adds to them.

#include <cstddef>
#include <vector>

#include "gridkeel/ml/tensor.hpp"

namespace gridkeel::apps {

/// A packed tensor with memory of its own, which starts as zeros.
class Tensor : public ml::TensorView {
 public:
  Tensor(const Device& device, ml::ElementType type, const std::vector<Index>& extents);

  ml::TensorView first_rows(Index count) const { return window(0, 0, count); }

 private:
  Tensor(Buffer<std::byte> memory, ml::ElementType type, const std::vector<Index>& extents);

  Buffer<std::byte> memory_;
};

/// These copy in C order, to and from any floating-point type.
void upload_floats(const Device& device, const std::vector<float>& values, const ml::TensorView& to);
std::vector<float> download_floats(const Device& device, const ml::ConstTensorView& from);

/// How a row of numbers makes an image: line by line, with each pixel's channels side by side.
struct ImageShape {
  Index height = 1, width = 1, channels = 1;

  Index size() const { return height * width * channels; }
};

/// A matrix's rows as [row, channel, y, x], which is what convolution and pooling take. Only the strides say
/// that the channels come last, so nothing is copied.
ml::TensorView as_images(const ml::TensorView& rows, const ImageShape& shape);

}  // namespace gridkeel::apps

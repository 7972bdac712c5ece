#include "training/tensor.hpp"

#include <utility>

namespace gridkeel::apps {
namespace {

/// Of int32, or of a floating-point type of 16 or 32 bits.
Index bytes_of(ml::ElementType type, const std::vector<Index>& extents) {
  Index bytes = type == ml::ElementType::float16 || type == ml::ElementType::bfloat16 ? 2 : 4;
  for (const Index extent : extents) bytes *= extent;
  return bytes;
}

std::vector<Index> extents_of(const ml::ConstTensorView& tensor) {
  std::vector<Index> extents(tensor.rank());
  for (int axis = 0; axis < tensor.rank(); ++axis) extents[axis] = tensor.extent(axis);
  return extents;
}

}  // namespace

Tensor::Tensor(const Device& device, ml::ElementType type, const std::vector<Index>& extents)
    : Tensor(zeros<std::byte>(device, bytes_of(type, extents)), type, extents) {}

Tensor::Tensor(Buffer<std::byte> memory, ml::ElementType type, const std::vector<Index>& extents)
    : ml::TensorView(memory.data(), type, memory.span().space(), extents), memory_(std::move(memory)) {}

void upload_floats(const Device& device, const std::vector<float>& values, const ml::TensorView& to) {
  const Buffer<float> floats = upload(device, values);
  ml::convert(device, {floats, extents_of(to)}, to);
}

std::vector<float> download_floats(const Device& device, const ml::ConstTensorView& from) {
  Buffer<float> floats(device, from.size());
  ml::convert(device, from, {floats, extents_of(from)});
  return download(floats);
}

ml::TensorView as_images(const ml::TensorView& rows, const ImageShape& shape) {
  return {rows.data(),
          rows.type(),
          rows.space(),
          {rows.extent(0), shape.channels, shape.height, shape.width},
          {rows.stride(0), 1, shape.width * shape.channels, shape.channels}};
}

}  // namespace gridkeel::apps

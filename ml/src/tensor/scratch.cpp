#include "tensor/scratch.hpp"

#include <cstdint>

#include "tensor/copy.hpp"

namespace gridkeel::ml {
namespace {

/// The last axis is padded to aligned rows.
std::vector<Index> padded(std::vector<Index> extents, ElementType type) {
  if (!extents.empty()) extents.back() = aligned_length(extents.back(), type);
  return extents;
}

Index bytes_for(ElementType type, const std::vector<Index>& extents) {
  return ConstTensorView(nullptr, type, {}, padded(extents, type)).size() * bytes_of(type);
}

TensorView unpadded(const TensorView& whole, const std::vector<Index>& extents) {
  return extents.empty() ? whole : whole.window(-1, 0, extents.back());
}

}  // namespace

ScratchTensor::ScratchTensor(const Device& device, ElementType type, const std::vector<Index>& extents)
    : memory_(device, bytes_for(type, extents)),
      view_(unpadded({memory_.data(), type, device.space(), padded(extents, type)}, extents)) {}

ScratchTensor ScratchTensor::packed(const Device& device, ElementType type,
                                    const std::vector<Index>& extents) {
  ScratchTensor scratch(device, type, {count_of(extents)});
  scratch.view_ = reshaped(scratch.view_, extents);
  return scratch;
}

ScratchTensor copy_of(const Device& device, const ConstTensorView& tensor, ElementType type) {
  ScratchTensor copy(device, type, extents_of(tensor));
  copy_elements(device, tensor, copy.view());
  return copy;
}

bool has_aligned_rows(const ConstTensorView& tensor) {
  if (reinterpret_cast<std::uintptr_t>(tensor.data()) % row_alignment != 0) return false;
  for (int axis = 0; axis < tensor.rank() - 1; ++axis) {
    if (tensor.extent(axis) > 1 && tensor.stride(axis) * bytes_of(tensor.type()) % row_alignment != 0)
      return false;
  }
  return tensor.extent(-1) == 1 || tensor.stride(-1) == 1;
}

}  // namespace gridkeel::ml

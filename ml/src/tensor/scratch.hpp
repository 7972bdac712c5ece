#pragma once

#include "tensor/elements.hpp"
#include "tensor/views.hpp"

namespace gridkeel::ml {

/// Wide loads and Hopper's copy engine need rows that start at multiples of this many bytes.
constexpr Index row_alignment = 16;

/// The least length of an aligned row that holds so many elements.
constexpr Index aligned_length(Index length, ElementType type) {
  const Index step = row_alignment / bytes_of(type);
  return detail::ceil_div(length, step) * step;
}

/// A tensor in memory of its own, uninitialised, in C order with aligned rows.
class ScratchTensor {
 public:
  ScratchTensor(const Device& device, ElementType type, const std::vector<Index>& extents);

  /// With no gaps between its rows.
  static ScratchTensor packed(const Device& device, ElementType type, const std::vector<Index>& extents);

  const TensorView& view() const { return view_; }

 private:
  Buffer<std::byte> memory_;
  TensorView view_;
};

/// Its elements become `type`.
ScratchTensor copy_of(const Device& device, const ConstTensorView& tensor, ElementType type);

/// Whether the last axis has stride 1 and every row is aligned. Axes of extent 1 may have any stride.
bool has_aligned_rows(const ConstTensorView& tensor);

}  // namespace gridkeel::ml

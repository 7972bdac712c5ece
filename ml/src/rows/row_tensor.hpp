#pragma once

#include "tensor/scratch.hpp"

namespace gridkeel::ml {

/// Rows whose elements are neighbours, as a kernel takes them.
struct Rows {
  void* data = nullptr;
  ElementType type = ElementType::float32;
  Index stride = 0;

  GK_HD explicit operator bool() const { return data != nullptr; }

  // Where a row is one element.
  GK_HD float value(Index row) const { return load_element<float>(data, type, row * stride); }
  GK_HD Index label(Index row) const { return load_index(data, type, row * stride); }
  GK_HD void set(Index row, float value) const { store_element(data, type, row * stride, value); }

  bool are_aligned() const {
    return (reinterpret_cast<std::uintptr_t>(data) | stride * bytes_of(type)) % row_alignment == 0;
  }

  Rows from(Index row) const {
    return data == nullptr ? *this : Rows{element_address(data, type, row * stride), type, stride};
  }
};

/// A tensor whose last `axes` axes make a row: where it lies if its strides allow, else in a copy.
class RowTensor {
 public:
  static RowTensor input(const Device& device, const MaybeTensor& tensor, int axes = 1);
  /// Call deliver() after the kernel.
  static RowTensor output(const Device& device, const MaybeTensor& tensor, int axes = 1);

  Index count() const { return count_; }
  Index length() const { return length_; }
  const Rows& rows() const { return rows_; }
  /// [count, length]. The tensor is present.
  TensorView matrix() const {
    return {rows_.data, rows_.type, device_.space(), {count_, length_}, {rows_.stride, 1}};
  }

  void deliver() const;

 private:
  RowTensor(const Device& device, const MaybeTensor& tensor, int axes);

  const Device& device_;
  Index count_ = 0, length_ = 0;
  Rows rows_;
  struct Copy {
    TensorView original;
    ScratchTensor scratch;
  };
  std::optional<Copy> copy_;
};

}  // namespace gridkeel::ml

#pragma once

// Other views of a tensor's memory.

#include <optional>
#include <vector>

#include "gridkeel/ml/tensor.hpp"

namespace gridkeel::ml {

/// Refers to a tensor that may be absent.
struct MaybeTensor {
  const ConstTensorView* tensor = nullptr;

  MaybeTensor() = default;
  MaybeTensor(const ConstTensorView& given) : tensor(&given) {}
  template <class Tensor>
  MaybeTensor(const std::optional<Tensor>& given) : tensor(given ? &*given : nullptr) {}

  explicit operator bool() const { return tensor != nullptr; }
};

std::vector<Index> extents_of(const ConstTensorView& tensor);
std::vector<Index> strides_of(const ConstTensorView& tensor);
Index count_of(const std::vector<Index>& extents);

/// From the same first element. The caller knows whether it may be written.
TensorView reshaped(const ConstTensorView& tensor, const std::vector<Index>& extents,
                    const std::vector<Index>& strides = {});

inline TensorView writable(const ConstTensorView& tensor) {
  return reshaped(tensor, extents_of(tensor), strides_of(tensor));
}

/// A tensor of one element, with no axes.
inline TensorView as_scalar(const ConstTensorView& tensor) { return reshaped(tensor, {}); }

/// With one axis as two, the first of them `outer` long.
TensorView split_axis(const ConstTensorView& tensor, int axis, Index outer);

/// With axes of extent 1 after the last.
TensorView with_unit_axes(const ConstTensorView& tensor, int count);

/// The stride of the axes in [first, end) taken as one, if they can be. It is 0 for a single element.
std::optional<Index> joined_stride(const ConstTensorView& tensor, int first, int end);

}  // namespace gridkeel::ml

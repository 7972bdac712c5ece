#include "tensor/views.hpp"

namespace gridkeel::ml {

std::vector<Index> extents_of(const ConstTensorView& tensor) {
  std::vector<Index> extents(tensor.rank());
  for (int axis = 0; axis < tensor.rank(); ++axis) extents[axis] = tensor.extent(axis);
  return extents;
}

std::vector<Index> strides_of(const ConstTensorView& tensor) {
  std::vector<Index> strides(tensor.rank());
  for (int axis = 0; axis < tensor.rank(); ++axis) strides[axis] = tensor.stride(axis);
  return strides;
}

Index count_of(const std::vector<Index>& extents) {
  return ConstTensorView(nullptr, ElementType::int8, {}, extents).size();
}

TensorView reshaped(const ConstTensorView& tensor, const std::vector<Index>& extents,
                    const std::vector<Index>& strides) {
  return {const_cast<void*>(tensor.data()), tensor.type(), tensor.space(), extents, strides};
}

TensorView split_axis(const ConstTensorView& tensor, int axis, Index outer) {
  std::vector<Index> extents = extents_of(tensor), strides = strides_of(tensor);
  extents[axis] /= outer;
  strides.insert(strides.begin() + axis, extents[axis] * strides[axis]);
  extents.insert(extents.begin() + axis, outer);
  return reshaped(tensor, extents, strides);
}

TensorView with_unit_axes(const ConstTensorView& tensor, int count) {
  std::vector<Index> extents = extents_of(tensor), strides = strides_of(tensor);
  extents.resize(extents.size() + count, 1);
  strides.resize(extents.size(), 0);
  return reshaped(tensor, extents, strides);
}

std::optional<Index> joined_stride(const ConstTensorView& tensor, int first, int end) {
  Index stride = 0, count = 1;
  for (int axis = end - 1; axis >= first; --axis) {
    if (tensor.extent(axis) <= 1) continue;
    if (count == 1) stride = tensor.stride(axis);
    if (tensor.stride(axis) != count * stride) return {};
    count *= tensor.extent(axis);
  }
  return stride;
}

}  // namespace gridkeel::ml

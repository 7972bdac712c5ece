#include "rows/row_tensor.hpp"

#include "tensor/copy.hpp"

namespace gridkeel::ml {

RowTensor::RowTensor(const Device& device, const MaybeTensor& tensor, int axes) : device_(device) {
  if (!tensor) return;
  const ConstTensorView& view = *tensor.tensor;
  const std::vector<Index> extents = extents_of(view);
  const int outer = std::max(view.rank() - axes, 0);
  count_ = count_of({extents.begin(), extents.begin() + outer});
  length_ = count_of({extents.begin() + outer, extents.end()});
  const std::optional<Index> stride = joined_stride(view, 0, outer);
  if (view.size() == 0) {
    rows_ = {nullptr, view.type(), 0};
  } else if (stride && (length_ == 1 || joined_stride(view, outer, view.rank()) == 1)) {
    rows_ = {const_cast<void*>(view.data()), view.type(), *stride};
  } else {
    copy_ = Copy{writable(view), ScratchTensor::packed(device, view.type(), extents)};
    rows_ = {copy_->scratch.view().data(), view.type(), length_};
  }
}

RowTensor RowTensor::input(const Device& device, const MaybeTensor& tensor, int axes) {
  RowTensor rows(device, tensor, axes);
  if (rows.copy_) copy_elements(device, rows.copy_->original, rows.copy_->scratch.view());
  return rows;
}

RowTensor RowTensor::output(const Device& device, const MaybeTensor& tensor, int axes) {
  return {device, tensor, axes};
}

void RowTensor::deliver() const {
  if (copy_) copy_elements(device_, copy_->scratch.view(), copy_->original);
}

}  // namespace gridkeel::ml

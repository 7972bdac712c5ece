#pragma once

#include "gridkeel/ml/losses.hpp"
#include "rows/row_tensor.hpp"
#include "tensor/checks.hpp"

namespace gridkeel::ml {

/// The shape of a loss's terms, and how they are reduced.
class Terms {
 public:
  Terms(const TensorChecks& check, std::vector<Index> extents, Reduction reduction);
  /// One for each row.
  static Terms of_rows(const TensorChecks& check, const Named& rows, Reduction reduction);

  const std::vector<Index>& extents() const { return extents_; }
  bool are_reduced() const { return reduction_ != Reduction::none; }
  /// The loss is this times the sum.
  float factor() const;

  /// A loss or its gradient, for inputs of that type.
  void check(const TensorChecks& check, const Named& loss, ElementType type) const;
  /// The same, in a shape that broadcasts to the terms'.
  TensorView broadcast(const ConstTensorView& loss) const {
    return are_reduced() ? as_scalar(loss) : writable(loss);
  }

  /// Floats for a row kernel to set.
  ScratchTensor scratch(const Device& device) const {
    return ScratchTensor::packed(device, ElementType::float32, extents_);
  }
  static Rows rows_of(const ScratchTensor& terms) { return {terms.view().data(), ElementType::float32, 1}; }

 private:
  std::vector<Index> extents_;
  Reduction reduction_;
};

}  // namespace gridkeel::ml

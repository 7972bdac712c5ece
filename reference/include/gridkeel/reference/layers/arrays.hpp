#pragma once

// What the layer operators' references share. A backward pass takes the gradient by the forward pass's
// result, and returns those by its arguments, in their order.

#include <cstdint>
#include <vector>

#include "gridkeel/reference/layers/inexact.hpp"

namespace gridkeel::reference::layers {

/// Slowest axis first.
using Shape = std::vector<std::int64_t>;

std::int64_t size_of(const Shape& shape);

/// In C order. A row is the last axis.
struct Array {
  /// Zeros.
  explicit Array(const Shape& extents) : shape(extents), values(size_of(extents)) {}
  Array(const Shape& extents, const std::vector<double>& exact);

  std::int64_t size() const { return std::ssize(values); }
  std::int64_t width() const { return shape.back(); }
  /// The shape without the last axis.
  Shape rows() const { return {shape.begin(), shape.end() - 1}; }
  Inexact& operator[](std::int64_t i) { return values[i]; }
  Inexact operator[](std::int64_t i) const { return values[i]; }

  Shape shape;
  std::vector<Inexact> values;
};

using Arrays = std::vector<Array>;

/// The same values under another shape.
Array reshape(Array array, const Shape& shape);
/// By NumPy's rule.
Array broadcast(const Array& array, const Shape& shape);
/// The adjoint of broadcasting from `shape`.
Array sum_to(const Array& array, const Shape& shape);
Array transpose(const Array& matrix);
/// a b', for a [..., k] and b [n, k].
Array times_transpose(const Array& a, const Array& b);

}  // namespace gridkeel::reference::layers

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/short_floats.hpp"
#include "gridkeel/core/view.hpp"

namespace gridkeel::ml {

enum class ElementType : std::uint8_t {
  float32,
  float64,
  float16,
  bfloat16,
  float8_e4m3,
  float8_e5m2,
  int32,
  int64,
  int8
};

template <class T>
constexpr ElementType element_type_of() {
  if constexpr (std::is_same_v<T, float>)
    return ElementType::float32;
  else if constexpr (std::is_same_v<T, double>)
    return ElementType::float64;
  else if constexpr (std::is_same_v<T, Half>)
    return ElementType::float16;
  else if constexpr (std::is_same_v<T, BFloat16>)
    return ElementType::bfloat16;
  else if constexpr (std::is_same_v<T, Float8E4M3>)
    return ElementType::float8_e4m3;
  else if constexpr (std::is_same_v<T, Float8E5M2>)
    return ElementType::float8_e5m2;
  else if constexpr (std::is_same_v<T, std::int32_t>)
    return ElementType::int32;
  else if constexpr (std::is_same_v<T, std::int8_t>)
    return ElementType::int8;
  else {
    static_assert(std::is_same_v<T, std::int64_t>, "a tensor's elements have one of ElementType's types");
    return ElementType::int64;
  }
}

/// A strided array, not owned, whose element type and number of axes are known at run time. Axes come slowest
/// first, and strides count elements and are not negative. A Buffer, a Span or a View converts to one.
///
/// A tensor that is written must not overlap itself, nor the call's other tensors.
class ConstTensorView {
 public:
  static constexpr int max_rank = 8;

  /// Memory of the caller's own. Without strides it is packed, in C order.
  ConstTensorView(const void* data, ElementType type, MemorySpace space, const std::vector<Index>& extents,
                  const std::vector<Index>& strides = {});

  /// A Buffer or a Span, which must hold every element.
  template <class Range, class T = ElementOf<Range>>
    requires std::is_convertible_v<const Range&, Span<const T>>
  ConstTensorView(const Range& memory, const std::vector<Index>& extents,
                  const std::vector<Index>& strides = {})
      : ConstTensorView(memory.data(), element_type_of<T>(), Span<const T>(memory).space(), extents,
                        strides) {
    detail::check_view(extents_.data(), strides_.data(), rank_, memory.size());
  }

  /// A Buffer or a Span as a vector.
  template <class Range, class T = ElementOf<Range>>
    requires std::is_convertible_v<const Range&, Span<const T>>
  ConstTensorView(const Range& memory) : ConstTensorView(memory, {memory.size()}) {}

  template <class T, int Rank>
  ConstTensorView(const View<T, Rank>& view)
      : data_(view.data()),
        type_(element_type_of<std::remove_const_t<T>>()),
        space_(view.space()),
        rank_(Rank) {
    static_assert(Rank <= max_rank);
    for (int axis = 0; axis < Rank; ++axis) {
      extents_[axis] = view.extent(axis);
      strides_[axis] = view.stride(axis);
    }
  }

  const void* data() const { return data_; }
  ElementType type() const { return type_; }
  MemorySpace space() const { return space_; }
  int rank() const { return rank_; }
  /// The number of elements.
  Index size() const;

  // Axis -1 is the last. One that is not there throws InvalidArgument.

  Index extent(int axis) const { return extents_[axis_from_start(axis)]; }
  Index stride(int axis) const { return strides_[axis_from_start(axis)]; }
  /// The same memory with two axes exchanged.
  ConstTensorView transposed(int first = -2, int second = -1) const;
  /// The part whose index along `axis` lies in [first, first + count).
  ConstTensorView window(int axis, Index first, Index count) const;

 private:
  int axis_from_start(int axis) const;

  const void* data_;
  ElementType type_;
  MemorySpace space_;
  int rank_;
  std::array<Index, max_rank> extents_{}, strides_{};
};

/// The same, of memory that may be written.
class TensorView : public ConstTensorView {
 public:
  TensorView(void* data, ElementType type, MemorySpace space, const std::vector<Index>& extents,
             const std::vector<Index>& strides = {})
      : ConstTensorView(data, type, space, extents, strides) {}

  template <class Range, class T = ElementOf<Range>>
    requires std::is_convertible_v<Range&, Span<T>>
  TensorView(Range&& memory, const std::vector<Index>& extents, const std::vector<Index>& strides = {})
      : ConstTensorView(memory, extents, strides) {}

  template <class Range, class T = ElementOf<Range>>
    requires std::is_convertible_v<Range&, Span<T>>
  TensorView(Range&& memory) : ConstTensorView(memory) {}

  template <class T, int Rank>
    requires(!std::is_const_v<T>)
  TensorView(const View<T, Rank>& view) : ConstTensorView(view) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): they differ in constness alone.
  void* data() const { return const_cast<void*>(ConstTensorView::data()); }
  TensorView transposed(int first = -2, int second = -1) const {
    return TensorView(ConstTensorView::transposed(first, second));
  }
  TensorView window(int axis, Index first, Index count) const {
    return TensorView(ConstTensorView::window(axis, first, count));
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  explicit TensorView(const ConstTensorView& writable) : ConstTensorView(writable) {}
};

/// Copies between tensors of one shape and any strides, and from any floating-point type to any other, with
/// one rounding.
void convert(const Device& device, const ConstTensorView& from, const TensorView& to);

/// to[..., j, i] = from[..., i, j].
void transpose(const Device& device, const ConstTensorView& from, const TensorView& to);

}  // namespace gridkeel::ml

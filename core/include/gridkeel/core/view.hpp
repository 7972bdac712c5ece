#pragma once

#include <array>
#include <concepts>

#include "gridkeel/core/span.hpp"

namespace gridkeel {

namespace detail {
/// Throws InvalidArgument unless every element of the view lies among the `size` that it is made from.
void check_view(const Index* extents, const Index* strides, int rank, Index size);
void check_window(int axis, int rank, const Index* extents, Index first, Index count);
}  // namespace detail

/// A strided array of `Rank` axes, slowest first, not owned: pitched rows, or a grid inside its ghost cells.
template <class T, int Rank>
class View {
 public:
  using value_type = std::remove_const_t<T>;
  using Sizes = std::array<Index, Rank>;

  constexpr View() = default;
  /// Packed, in C order.
  View(Span<T> memory, const Sizes& extents) : View(memory, extents, packed_strides(extents)) {}
  /// Strides count elements, and are not negative.
  View(Span<T> memory, const Sizes& extents, const Sizes& strides)
      : data_(memory.data()), space_(memory.space()) {
    detail::check_view(extents.data(), strides.data(), Rank, memory.size());
    for (int axis = 0; axis < Rank; ++axis) {
      extents_[axis] = extents[axis];
      strides_[axis] = strides[axis];
    }
  }
  template <class U>
    requires std::is_same_v<const U, T>
  GK_HD View(const View<U, Rank>& other) : data_(other.data()), space_(other.space()) {
    for (int axis = 0; axis < Rank; ++axis) {
      extents_[axis] = other.extent(axis);
      strides_[axis] = other.stride(axis);
    }
  }

  GK_HD T* data() const { return data_; }
  GK_HD MemorySpace space() const { return space_; }
  GK_HD Index extent(int axis) const { return extents_[axis]; }
  GK_HD Index stride(int axis) const { return strides_[axis]; }

  template <std::integral... Position>
    requires(sizeof...(Position) == Rank)
  GK_HD T& operator()(Position... position) const {
    const Index at[Rank] = {static_cast<Index>(position)...};
    Index offset = 0;
    GK_UNROLL
    for (int axis = 0; axis < Rank; ++axis) {
      assert(at[axis] >= 0 && at[axis] < extents_[axis]);
      offset += at[axis] * strides_[axis];
    }
    return data_[offset];
  }

  /// The part whose index along `axis` lies in [first, first + count).
  View window(int axis, Index first, Index count) const {
    detail::check_window(axis, Rank, extents_, first, count);
    View part = *this;
    part.data_ += first * strides_[axis];
    part.extents_[axis] = count;
    return part;
  }

 private:
  static Sizes packed_strides(const Sizes& extents) {
    Sizes strides{};
    std::uint64_t stride = 1;  // Unsigned: absurd extents wrap here and are refused by check_view.
    for (int axis = Rank - 1; axis >= 0; --axis) {
      strides[axis] = static_cast<Index>(stride);
      stride *= static_cast<std::uint64_t>(extents[axis]);
    }
    return strides;
  }

  T* data_ = nullptr;
  Index extents_[Rank] = {};
  Index strides_[Rank] = {};
  MemorySpace space_;
};

}  // namespace gridkeel

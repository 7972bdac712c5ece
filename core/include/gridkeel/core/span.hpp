#pragma once

#include <cassert>
#include <cstdint>
#include <type_traits>

#include "gridkeel/core/types.hpp"

namespace gridkeel {

/// Where memory lives. Public functions refuse a span from another space than their device's.
struct MemorySpace {
  enum class Kind : std::uint8_t { host, checked_cpu, cuda };

  Kind kind = Kind::host;
  int ordinal = 0;  ///< Which GPU.

  friend bool operator==(const MemorySpace&, const MemorySpace&) = default;
};

/// Contiguous elements in some memory space, not owned. Only kernels may touch the elements.
template <class T>
class Span {
 public:
  using value_type = std::remove_const_t<T>;

  constexpr Span() = default;
  GK_HD constexpr Span(T* data, Index size, MemorySpace space) : data_(data), size_(size), space_(space) {}
  template <class U>
    requires std::is_same_v<const U, T>
  GK_HD constexpr Span(Span<U> other) : Span(other.data(), other.size(), other.space()) {}

  GK_HD constexpr T* data() const { return data_; }
  GK_HD constexpr Index size() const { return size_; }
  GK_HD constexpr bool empty() const { return size_ == 0; }
  GK_HD constexpr MemorySpace space() const { return space_; }

  GK_HD constexpr T& operator[](Index i) const {
    assert(i >= 0 && i < size_);
    return data_[i];
  }

  GK_HD constexpr Span subspan(Index offset, Index count) const {
    assert(offset >= 0 && count >= 0 && offset + count <= size_);
    return {data_ + offset, count, space_};
  }
  GK_HD constexpr Span first(Index count) const { return subspan(0, count); }

 private:
  T* data_ = nullptr;
  Index size_ = 0;
  MemorySpace space_;
};

/// The element type of a Span or a Buffer, without const.
template <class Range>
using ElementOf = typename std::remove_cvref_t<Range>::value_type;

}  // namespace gridkeel

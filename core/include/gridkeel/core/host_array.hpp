#pragma once

#include <cassert>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "gridkeel/core/types.hpp"

namespace gridkeel {

/// A read-only array in host memory. Copies and slices share the elements, so large inputs pass around
/// freely.
template <class T>
class HostArray {
 public:
  using value_type = T;

  HostArray() = default;
  HostArray(std::vector<T> values) {
    auto owned = std::make_shared<const std::vector<T>>(std::move(values));
    values_ = *owned;
    owner_ = std::move(owned);
  }
  /// Borrows `values`, and keeps `owner` (which may be null) alive for as long as they are in use.
  HostArray(std::span<const T> values, std::shared_ptr<const void> owner)
      : values_(values), owner_(std::move(owner)) {}

  const T* data() const { return values_.data(); }
  Index size() const { return static_cast<Index>(values_.size()); }
  bool empty() const { return values_.empty(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }

  const T& operator[](Index i) const {
    assert(i >= 0 && i < size());
    return data()[i];
  }

  HostArray slice(Index offset, Index count) const {
    assert(offset >= 0 && count >= 0 && offset + count <= size());
    return {std::span<const T>(data() + offset, static_cast<std::size_t>(count)), owner_};
  }

 private:
  std::span<const T> values_;
  std::shared_ptr<const void> owner_;
};

}  // namespace gridkeel

#pragma once

// Host memory that readers fill.

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "gridkeel/core/host_array.hpp"

namespace gridkeel::io {

/// Refuses, naming `what`, unless this much memory is available.
void check_memory(double bytes, std::string_view what);

/// Uninitialised memory, after check_memory().
std::shared_ptr<void> allocate_bytes(double bytes, std::string_view what);

/// Calls body(begin, end) on every thread, for ranges of `grain` items that cover [0, count). It must not
/// throw.
void in_parallel(Index count, Index grain, const std::function<void(Index, Index)>& body);

/// A grain for loops that do little with each item.
constexpr Index light_grain = Index{1} << 17;

/// An uninitialised array that is filled and then shared as a HostArray.
template <class T>
class Storage {
 public:
  Storage() = default;
  Storage(Index size, std::string_view what)
      : memory_(allocate_bytes(static_cast<double>(size) * sizeof(T), what)), size_(size) {}

  T* data() const { return static_cast<T*>(memory_.get()); }
  Index size() const { return size_; }
  T& operator[](Index i) const { return data()[i]; }

  HostArray<T> share() const {
    return {std::span<const T>(data(), static_cast<std::size_t>(size_)), memory_};
  }

 private:
  std::shared_ptr<void> memory_;
  Index size_ = 0;
};

/// The same memory, seen as elements of another type.
template <class To, class From>
HostArray<To> reinterpret(const HostArray<From>& array) {
  const std::size_t count = static_cast<std::size_t>(array.size()) * sizeof(From) / sizeof(To);
  return {std::span<const To>(reinterpret_cast<const To*>(array.data()), count),
          std::make_shared<const HostArray<From>>(array)};
}

template <class To, class From>
Storage<To> convert(const HostArray<From>& from, std::string_view what) {
  const Storage<To> to(from.size(), what);
  in_parallel(from.size(), light_grain, [in = from.data(), out = to.data()](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) out[i] = static_cast<To>(in[i]);
  });
  return to;
}

}  // namespace gridkeel::io

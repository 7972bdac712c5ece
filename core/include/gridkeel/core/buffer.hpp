#pragma once

#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "gridkeel/core/complex.hpp"
#include "gridkeel/core/detail/checks.hpp"
#include "gridkeel/core/detail/memory.hpp"
#include "gridkeel/core/device.hpp"
#include "gridkeel/core/span.hpp"

namespace gridkeel {

/// Owns elements in a device's memory. They start uninitialised, and are freed in the order of its queue.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);
  static_assert(std::is_same_v<T, DeviceType<T>>, "on a device, std::complex is gridkeel::Complex");

 public:
  using value_type = T;

  Buffer() = default;
  Buffer(const Device& device, Index size)
      : device_(device),
        span_(static_cast<T*>(detail::allocate(device, size, sizeof(T))), size, device.space()) {}
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    if (device_) detail::deallocate(*device_, span_.data(), span_.size() * sizeof(T));
  }

  Index size() const { return span_.size(); }
  bool empty() const { return span_.empty(); }
  T* data() { return span_.data(); }
  const T* data() const { return span_.data(); }

  Span<T> span() { return span_; }
  Span<const T> span() const { return span_; }
  operator Span<T>() { return span_; }
  operator Span<const T>() const { return span_; }

  template <class U>
  friend std::vector<HostType<U>> download(const Buffer<U>& buffer);

 private:
  void swap(Buffer& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(span_, other.span_);
  }

  std::optional<Device> device_;
  Span<T> span_;
};

/// A span over memory that the caller allocated in `device`'s space.
template <class T>
auto wrap(const Device& device, T* data, Index size) {
  using Element = DeviceType<std::remove_const_t<T>>;
  using Qualified = std::conditional_t<std::is_const_v<T>, const Element, Element>;
  const Span<Qualified> span(reinterpret_cast<Qualified*>(data), size, device.space());
  detail::check_span(device, span, "the wrapped memory");
  return span;
}

/// Sets every byte of a Buffer or Span to zero.
template <class Range>
void set_zero(const Device& device, Range&& range) {
  const Span<ElementOf<Range>> span = range;
  detail::check_span(device, span, "set_zero: the array");
  detail::zero_bytes(device, span.data(), span.size() * sizeof(ElementOf<Range>));
}

template <class T>
Buffer<T> zeros(const Device& device, Index size) {
  Buffer<T> buffer(device, size);
  set_zero(device, buffer);
  return buffer;
}

/// Copies between arrays of one size on one device.
template <class Range>
void copy(const Device& device, Span<const ElementOf<Range>> from, Range&& to) {
  const Span<ElementOf<Range>> target = to;
  detail::check_span(device, from, "copy: the source");
  detail::check_span(device, target, from.size(), "copy: the target");
  detail::check_disjoint(from, target, "copy: the source and the target");
  detail::copy_bytes(device, from.data(), target.data(), from.size() * sizeof(ElementOf<Range>));
}

/// Copies a contiguous host range into a Buffer or Span of its size. The range may change as soon as this
/// returns, unless it is pinned memory, which is read in the order of the queue.
template <class HostRange, class Range>
void upload(const Device& device, const HostRange& from, Range&& to) {
  using T = ElementOf<Range>;
  static_assert(std::is_same_v<DeviceType<std::remove_cvref_t<decltype(*std::begin(from))>>, T>);
  const Span<T> target = to;
  detail::check_span(device, target, static_cast<Index>(std::size(from)), "upload: the target");
  detail::copy_bytes(device, std::data(from), target.data(), target.size() * sizeof(T));
}

/// Copies a contiguous host range into a new buffer.
template <class HostRange>
auto upload(const Device& device, const HostRange& from) {
  using T = DeviceType<std::remove_cvref_t<decltype(*std::begin(from))>>;
  Buffer<T> buffer(device, static_cast<Index>(std::size(from)));
  upload(device, from, buffer);
  return buffer;
}

/// Copies a Buffer or Span into a contiguous host range of its size, and waits for it.
template <class Range, class HostRange>
void download(const Device& device, const Range& from, HostRange&& to) {
  using T = ElementOf<Range>;
  static_assert(std::is_same_v<DeviceType<std::remove_cvref_t<decltype(*std::begin(to))>>, T>);
  const Span<const T> source = from;
  detail::check_span(device, source, static_cast<Index>(std::size(to)), "download: the source");
  detail::copy_bytes(device, source.data(), std::data(to), source.size() * sizeof(T));
  device.synchronize();
}

template <class Range>
std::vector<HostType<ElementOf<Range>>> download(const Device& device, const Range& from) {
  std::vector<HostType<ElementOf<Range>>> values(static_cast<std::size_t>(from.size()));
  download(device, from, values);
  return values;
}

template <class T>
std::vector<HostType<T>> download(const Buffer<T>& buffer) {
  return buffer.device_ ? download(*buffer.device_, buffer) : std::vector<HostType<T>>{};
}

}  // namespace gridkeel

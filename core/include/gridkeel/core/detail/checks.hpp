#pragma once

#include <cstddef>
#include <string_view>

#include "gridkeel/core/device.hpp"

// Argument checks for public entries. Each throws InvalidArgument, naming `what` was passed.
namespace gridkeel::detail {

void check_memory(const Device& device, MemorySpace space, const void* data, Index size,
                  std::size_t alignment, std::string_view what);
void check_size(Index size, Index expected, std::string_view what);
void check_disjoint(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes,
                    std::string_view what);
/// How many whole arrays of `each` elements make up `size`.
Index count_arrays(Index size, Index each, std::string_view what);

template <class T>
void check_span(const Device& device, Span<T> span, std::string_view what) {
  check_memory(device, span.space(), span.data(), span.size(), alignof(T), what);
}

template <class T>
void check_span(const Device& device, Span<T> span, Index expected_size, std::string_view what) {
  check_span(device, span, what);
  check_size(span.size(), expected_size, what);
}

template <class A, class B>
void check_disjoint(Span<A> a, Span<B> b, std::string_view what) {
  check_disjoint(a.data(), a.size() * sizeof(A), b.data(), b.size() * sizeof(B), what);
}

}  // namespace gridkeel::detail

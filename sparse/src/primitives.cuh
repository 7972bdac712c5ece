#pragma once

// Small kernels and searches that building matrices and graphs is made of.

#include "gridkeel/core/detail/find.cuh"
#include "gridkeel/core/sort.hpp"

namespace gridkeel::sparse {

using detail::download_one;
using detail::find_first;

/// The options of a kernel whose items are whole rows or slices.
constexpr LaunchOptions by_rows{.grain = 1024};

/// The first place in ascending `values` that holds `wanted` or more; `end` if none does.
template <class Int>
GK_HD Index lower_bound(const Int* values, Index begin, Index end, Index wanted) {
  while (begin < end) {
    const Index middle = (begin + end) / 2;
    if (static_cast<Index>(values[middle]) < wanted) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

template <class T>
GK_HD double magnitude(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fabs(static_cast<double>(value));
  } else {
    return std::hypot(static_cast<double>(value.re), static_cast<double>(value.im));
  }
}

template <class Function, class T>
struct Tabulate {
  Function function;
  Span<T> table;
  GK_HD void operator()(Index i) const { table[i] = static_cast<T>(function(i)); }
};

/// A buffer of function(0), function(1) and so on.
template <class T, class Function>
Buffer<T> tabulate(const Device& device, Index count, const Function& function,
                   const LaunchOptions& options = {}) {
  Buffer<T> table(device, count);
  for_each(device, count, Tabulate<Function, T>{function, table}, options);
  return table;
}

struct Identity {
  GK_HD Index operator()(Index i) const { return i; }
};

template <class T>
struct Element {
  Span<const T> values;
  GK_HD T operator()(Index i) const { return values[i]; }
};

template <class T, class Int>
struct Gathered {
  Span<const T> values;
  Span<const Int> places;
  GK_HD T operator()(Index i) const { return values[places[i]]; }
};

template <class To, class From>
Buffer<To> converted_copy(const Device& device, Span<const From> values) {
  return tabulate<To>(device, values.size(), Element<From>{values});
}

template <class Function>
struct ZeroAtEnd {
  Function function;
  Index end;
  GK_HD Index operator()(Index i) const { return i < end ? static_cast<Index>(function(i)) : 0; }
};

/// Where each of some items starts, laid end to end.
struct Starts {
  /// One more than there are items.
  Buffer<Index> places;
  Index total;
};

template <class Function>
Starts lay_end_to_end(const Device& device, Index count, const Function& size_of) {
  Buffer<Index> places = tabulate<Index>(device, count + 1, ZeroAtEnd<Function>{size_of, count});
  exclusive_scan(device, places, places);
  const Index total = download_one(device, places, count);
  return {std::move(places), total};
}

template <class... Buffers>
Index bytes_of(const Buffers&... buffers) {
  return (Index{0} + ... + (buffers.size() * static_cast<Index>(sizeof(ElementOf<Buffers>))));
}

}  // namespace gridkeel::sparse

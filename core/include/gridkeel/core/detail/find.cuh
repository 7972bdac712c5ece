#pragma once

// For checks that name the first bad element.

#include <optional>

#include "gridkeel/core/reduce.cuh"

namespace gridkeel::detail {

template <class Predicate>
struct DistanceFromEnd {
  Predicate holds;
  Index count;
  GK_HD Index operator()(Index i) const { return holds(i) ? count - i : 0; }
};

template <class Predicate>
std::optional<Index> find_first(const Device& device, Index count, const Predicate& holds) {
  const Index distance =
      transform_reduce(device, count, Index{0}, Maximum{}, DistanceFromEnd<Predicate>{holds, count});
  return distance > 0 ? std::optional(count - distance) : std::nullopt;
}

template <class Range>
auto download_one(const Device& device, const Range& range, Index place) {
  return download(device, Span<const ElementOf<Range>>(range).subspan(place, 1)).front();
}

}  // namespace gridkeel::detail

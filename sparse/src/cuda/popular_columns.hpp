#pragma once

// A product with a power-law matrix is bound by the L2 cache, from which nearly every entry fetches its own
// sector of x. But a few thousand columns have a third of the entries, and those elements of x fit a table in
// shared memory. Each column has one slot that it may take, and the most popular candidate gets it.

#include <cstdint>

#include "gridkeel/core/buffer.hpp"

namespace gridkeel::sparse {

GK_HD inline int slot_of(Index column, int slots) {
  constexpr std::uint32_t golden_ratio = 0x9e3779b1;
  const std::uint32_t hash = static_cast<std::uint32_t>(column) * golden_ratio;
  return static_cast<int>(std::uint64_t{hash} * static_cast<std::uint32_t>(slots) >> 32);
}

/// Each slot's column, or -1. Empty if the table would not repay filling `copies` of it for each product.
template <class Int>
Buffer<std::int32_t> find_popular_columns(const Device& device, Span<const Int> column_indices, Index columns,
                                          int slots, int copies);

}  // namespace gridkeel::sparse

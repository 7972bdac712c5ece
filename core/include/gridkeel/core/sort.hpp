#pragma once

#include <cstdint>

#include "gridkeel/core/device.hpp"

namespace gridkeel {

struct SortOptions {
  /// Only this many low bits of each key are compared, which is faster; 0 for all.
  int key_bits = 0;
};

/// Sorts `keys` upwards and moves `values` with them. Equal keys keep their order.
void sort_pairs(const Device& device, Span<std::uint32_t> keys, Span<std::uint32_t> values,
                const SortOptions& options = {});

/// sums[i] = values[0] + ... + values[i - 1]. The two may be the same span.
void exclusive_scan(const Device& device, Span<const Index> values, Span<Index> sums);

}  // namespace gridkeel

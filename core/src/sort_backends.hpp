#pragma once

#include "gridkeel/core/sort.hpp"

namespace gridkeel::detail {

void sort_pairs_on_cpu(const Device& device, Span<std::uint32_t> keys, Span<std::uint32_t> values, int bits);
void sort_pairs_on_gpu(const Device& device, Span<std::uint32_t> keys, Span<std::uint32_t> values, int bits);
void exclusive_scan_on_cpu(const Device& device, Span<const Index> values, Span<Index> sums);
void exclusive_scan_on_gpu(const Device& device, Span<const Index> values, Span<Index> sums);

}  // namespace gridkeel::detail

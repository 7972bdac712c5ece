#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/detail/execution.hpp"
#include "sort_backends.hpp"

namespace gridkeel::detail {
namespace {

constexpr int digit_bits = 8;
constexpr Index items_per_block = Index{1} << 16;

struct Pairs {
  Span<std::uint32_t> keys, values;
};

/// One stable pass of a radix sort: count each block's digits, give each (digit, block) its place, scatter.
void sort_by_digit(const Device& device, Pairs from, Pairs to, int shift, int bits) {
  const Index count = from.keys.size();
  const auto digit = [&](Index i) { return (from.keys[i] >> shift) & ((1U << bits) - 1); };
  std::vector<std::array<Index, 1 << digit_bits>> places(ceil_div(count, items_per_block));
  for_each_range(device, count, items_per_block, [&](Index begin, Index end) {
    auto& counts = places[begin / items_per_block];
    for (Index i = begin; i < end; ++i) ++counts[digit(i)];
  });
  Index next = 0;
  for (int value = 0; value < (1 << bits); ++value) {
    for (auto& block : places) {
      const Index in_block = std::exchange(block[value], next);
      next += in_block;
    }
  }
  for_each_range(device, count, items_per_block, [&](Index begin, Index end) {
    auto& place = places[begin / items_per_block];
    for (Index i = begin; i < end; ++i) {
      const Index target = place[digit(i)]++;
      to.keys[target] = from.keys[i];
      to.values[target] = from.values[i];
    }
  });
}

}  // namespace

void sort_pairs_on_cpu(const Device& device, Span<std::uint32_t> keys, Span<std::uint32_t> values, int bits) {
  Buffer<std::uint32_t> spare_keys(device, keys.size());
  Buffer<std::uint32_t> spare_values(device, keys.size());
  Pairs from{keys, values};
  Pairs to{spare_keys, spare_values};
  for (int shift = 0; shift < bits; shift += digit_bits) {
    sort_by_digit(device, from, to, shift, std::min(digit_bits, bits - shift));
    std::swap(from, to);
  }
  if (from.keys.data() != keys.data()) {
    copy(device, from.keys, keys);
    copy(device, from.values, values);
  }
}

void exclusive_scan_on_cpu(const Device& device, Span<const Index> values, Span<Index> sums) {
  const DeviceScope scope(device);
  Index total = 0;
  for (Index i = 0; i < values.size(); ++i) {
    const Index value = values[i];
    sums[i] = total;
    total += value;
  }
}

}  // namespace gridkeel::detail

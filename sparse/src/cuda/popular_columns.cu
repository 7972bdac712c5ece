#include "cuda/popular_columns.hpp"

#include "primitives.cuh"

namespace gridkeel::sparse {
namespace {

using detail::block_threads;

/// A column's count in the upper half, and its number in the lower.
using Bid = unsigned long long;

__device__ Index thread_number() { return Index{blockIdx.x} * block_threads + threadIdx.x; }

template <class Int>
__global__ void count_columns(Span<const Int> column_indices, unsigned* counts) {
  if (thread_number() < column_indices.size()) atomicAdd(counts + column_indices[thread_number()], 1U);
}

__global__ void bid_for_slots(Span<const unsigned> counts, Span<Bid> bids) {
  const Index column = thread_number();
  if (column >= counts.size() || counts[column] == 0) return;
  Bid& best = bids[slot_of(column, static_cast<int>(bids.size()))];
  const Bid bid = Bid{counts[column]} << 32 | column;
  if (bid > best) atomicMax(&best, bid);
}

struct WinningCount {
  Span<const Bid> bids;
  GK_HD Index operator()(Index slot) const { return static_cast<Index>(bids[slot] >> 32); }
};

struct WinningColumn {
  Span<const Bid> bids;
  GK_HD Index operator()(Index slot) const {
    return bids[slot] != 0 ? static_cast<Index>(bids[slot] & 0xffffffff) : -1;
  }
};

}  // namespace

template <class Int>
Buffer<std::int32_t> find_popular_columns(const Device& device, Span<const Int> column_indices, Index columns,
                                          int slots, int copies) {
  constexpr int least_slots = 1024;
  constexpr Index least_columns = Index{1} << 16;  // Fewer stay in the L1 cache by themselves.
  const Index entries = column_indices.size();
  const Index least_hits = detail::larger(entries / 6, Index{2} * slots * copies);
  if (slots < least_slots || columns < least_columns || entries < least_hits) return {};

  const detail::DeviceScope scope(device);
  const auto blocks = [](Index threads) {
    return static_cast<unsigned>(detail::ceil_div(threads, block_threads));
  };
  auto counts = zeros<unsigned>(device, columns);
  auto bids = zeros<Bid>(device, slots);
  count_columns<<<blocks(entries), block_threads, 0, device.stream()>>>(column_indices, counts.data());
  bid_for_slots<<<blocks(columns), block_threads, 0, device.stream()>>>(counts, bids);
  detail::check_launch();
  if (transform_reduce(device, slots, Index{0}, Plus{}, WinningCount{bids}) < least_hits) return {};
  return tabulate<std::int32_t>(device, slots, WinningColumn{bids});
}

template Buffer<std::int32_t> find_popular_columns(const Device&, Span<const std::int32_t>, Index, int, int);
template Buffer<std::int32_t> find_popular_columns(const Device&, Span<const std::int64_t>, Index, int, int);

}  // namespace gridkeel::sparse

#pragma once

// A warp loads a tile of entries side by side, and leaves their products in shared memory; then each lane
// sums a run of them, and a scan joins the lanes. What a tile holds of a row that goes on is its carry.

#include "cuda/warp.cuh"

namespace gridkeel::sparse {

constexpr int lane_entries = 7;  // Odd, so that the lanes' runs start in different banks.
constexpr int tile_size = lane_entries * warp_size;
constexpr std::int32_t no_row = -1;

/// One warp's shared memory.
template <class T>
struct TileSums {
  T terms[tile_size];
  /// For each lane a byte for each of its terms: 1 if that is the last of its row.
  std::uint64_t row_ends[warp_size];

  template <class Int, class X>
  __device__ void load(const Int* columns, const T* values, int count, const X& x) {
    Int column[lane_entries] = {};
    T value[lane_entries] = {};
    // Lanes past the end repeat the last entry. With a predicate for each load, or without the barrier, the
    // compiler asks for x before it has asked for all the entries, and their waits add up.
    if (count > 0) {
      GK_UNROLL
      for (int i = 0; i < lane_entries; ++i) {
        const int k = detail::smaller(i * warp_size + lane_id(), count - 1);
        column[i] = stream_in(columns + k);
        value[i] = stream_in(values + k);
      }
    }
    __syncwarp();
    T factor[lane_entries];
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) factor[i] = x[column[i]];
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) {
      const int k = i * warp_size + lane_id();
      terms[k] = k < count ? value[i] * factor[i] : T(0);
    }
    clear_row_ends();
  }

  /// The same, in whatever order the compiler has registers for.
  template <class X>
  __device__ void load_with_few_registers(const std::int32_t* columns, const T* values, int count,
                                          const X& x) {
    std::int32_t column[lane_entries];
    T value[lane_entries];
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) {
      const int k = i * warp_size + lane_id();
      column[i] = k < count ? stream_in(columns + k) : -1;
      value[i] = k < count ? stream_in(values + k) : T(0);
    }
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) value[i] *= column[i] >= 0 ? x[column[i]] : T(0);
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) terms[i * warp_size + lane_id()] = value[i];
    clear_row_ends();
  }

  __device__ void clear_row_ends() {
    row_ends[lane_id()] = 0;
    __syncwarp();
  }

  __device__ void mark_row_end(int k) {
    reinterpret_cast<std::uint8_t*>(&row_ends[k / lane_entries])[k % lane_entries] = 1;
  }

  /// Replaces each row's last term by its sum within the tile. What is left over is the carry.
  __device__ void sum_rows(T& carry) {
    __syncwarp();
    const std::uint64_t ends = row_ends[lane_id()];
    T* own = terms + lane_id() * lane_entries;
    T sum(0);
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) {
      sum += own[i];
      if ((ends >> (8 * i) & 1) == 0) continue;
      own[i] = sum;
      sum = T(0);
    }
    const unsigned ending_lanes = __ballot_sync(all_lanes, ends != 0) & (2 * lanes_below() + 1);
    sum = warp_running_sum(sum, ending_lanes == 0 ? 0 : warp_size - 1 - __clz(ending_lanes));
    const T from_earlier_lanes = from_lane(sum, lane_id() - 1);
    if (ends != 0 && lane_id() > 0) own[(__ffsll(ends) - 1) / 8] += from_earlier_lanes;
    if (lane_id() == warp_size - 1) carry = sum;
    __syncwarp();
  }
};

}  // namespace gridkeel::sparse

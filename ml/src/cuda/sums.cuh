#pragma once

// A warp's 16 rows of a product, in the registers where mma.sync and wgmma both leave them.
//
// A quad is four neighbouring lanes, and quad q holds rows q and q + 8. Of every 8 columns, member m of the
// quad holds 2 m and 2 m + 1.

#include "gridkeel/core/detail/tensor_cores.cuh"
#include "tensor/wide.hpp"

namespace gridkeel::ml {

using detail::tensor_cores::quad_threads;
using detail::tensor_cores::shared_address;
using detail::tensor_cores::warp_threads;

constexpr int warp_rows = 16;
constexpr unsigned whole_warp = 0xffffffff;

__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % warp_threads); }
/// The shuffle tells the compiler that all lanes agree.
__device__ inline int warp_index() {
  return __shfl_sync(whole_warp, static_cast<int>(threadIdx.x / warp_threads), 0);
}

/// Where a thread's values lie.
struct SumLayout {
  /// How many values at a time are neighbours in a row.
  static constexpr int run = 2;

  __device__ static int first_row() { return lane_index() / quad_threads; }
  __device__ static int first_column() { return lane_index() % quad_threads * 2; }
  /// Which of the thread's two rows value i is in.
  __device__ static constexpr int half(int i) { return i / 2 % 2; }
  // Of value i, counted from the thread's first.
  __device__ static constexpr int row(int i) { return 8 * half(i); }
  __device__ static constexpr int column(int i) { return i / 4 * 8 + i % 2; }
};

template <int Columns>
struct Sums : SumLayout {
  static constexpr int count = Columns / 2;
  float values[count];

  __device__ float& operator[](int i) { return values[i]; }
  __device__ float operator[](int i) const { return values[i]; }

  __device__ void scale_rows(const float (&factors)[2]) {
#pragma unroll
    for (int i = 0; i < count; ++i) values[i] *= factors[half(i)];
  }
};

/// Sums in 16 bits. Every four registers are then the left operand of a product over 16 terms.
template <class T, int Columns>
struct Packed {
  static constexpr int count = Columns / 4;
  unsigned pairs[count];

  __device__ explicit Packed(const float* values) {
#pragma unroll
    for (int i = 0; i < 2 * count; i += 2) pairs[i / 2] = pack_pair<T>(values[i], values[i + 1]);
  }
};

}  // namespace gridkeel::ml

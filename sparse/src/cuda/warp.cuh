#pragma once

// What the lanes of a warp do together. Every lane must make the call.

#include "gridkeel/core/complex.hpp"

namespace gridkeel::sparse {

constexpr int warp_size = 32;
constexpr unsigned all_lanes = ~0U;

/// For __launch_bounds__: `wanted` blocks on a multiprocessor, if the GPU has room for their threads.
GK_HD constexpr int blocks_that_fit(int wanted, int threads) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
  constexpr int most_threads = 1024;
#else
  constexpr int most_threads = 1536;
#endif
  return detail::smaller(wanted, most_threads / threads);
}

__device__ inline int lane_id() { return static_cast<int>(threadIdx.x % warp_size); }
__device__ inline unsigned lanes_below() { return (1U << lane_id()) - 1; }

template <class T>
__device__ T from_lane(T value, int lane) {
  return __shfl_sync(all_lanes, value, lane);
}
template <class T>
__device__ Complex<T> from_lane(Complex<T> value, int lane) {
  return {from_lane(value.re, lane), from_lane(value.im, lane)};
}

/// The total, in every lane.
template <class T>
__device__ T warp_sum(T value) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value += from_lane(value, lane_id() ^ distance);
  return value;
}

/// The total over the lanes from `first` up to and with this one.
template <class T>
__device__ T warp_running_sum(T value, int first = 0) {
  GK_UNROLL
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = from_lane(value, lane_id() - distance);
    if (lane_id() - distance >= first) value += earlier;
  }
  return value;
}

/// Loads what is needed only once, so that the caches drop it first and keep the vectors.
template <class T>
__device__ T stream_in(const T* place) {
  return __ldcs(place);
}
__device__ inline Complex<float> stream_in(const Complex<float>* place) {
  const float2 parts = __ldcs(reinterpret_cast<const float2*>(place));
  return {parts.x, parts.y};
}
__device__ inline Complex<double> stream_in(const Complex<double>* place) {
  const double2 parts = __ldcs(reinterpret_cast<const double2*>(place));
  return {parts.x, parts.y};
}

}  // namespace gridkeel::sparse

#pragma once

#include <cstdint>

/// Marks a function that runs on the host and on the GPU.
#ifdef __CUDACC__
#define GK_HD __host__ __device__
#else
#define GK_HD
#endif

/// Unrolls the next loop in GPU code, so that the arrays it indexes stay in registers.
#ifdef __CUDA_ARCH__
#define GK_UNROLL _Pragma("unroll")
#else
#define GK_UNROLL
#endif

namespace gridkeel {

/// Every size, count and offset.
using Index = std::int64_t;

namespace detail {

GK_HD constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

// std::min and std::max are host functions.
template <class T>
GK_HD constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}
template <class T>
GK_HD constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

/// i mod n in [0, n), for negative i too.
GK_HD constexpr Index wrap(Index i, Index n) {
  const Index remainder = i % n;
  return remainder < 0 ? remainder + n : remainder;
}

}  // namespace detail
}  // namespace gridkeel

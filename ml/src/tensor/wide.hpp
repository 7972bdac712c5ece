#pragma once

#include "gridkeel/core/types.hpp"

namespace gridkeel::ml {

/// What one load moves.
template <class T>
struct alignas(16) WideLoad {
  static constexpr int count = 16 / sizeof(T);
  T values[count];

  __device__ static WideLoad whole(const T* from) {
    // Loaded as words, since the compiler would split a struct of short elements.
    const uint4 words = *reinterpret_cast<const uint4*>(from);
    WideLoad load;
    memcpy(&load, &words, sizeof load);
    return load;
  }

  /// The first `present` of the elements that lie `stride` apart, then zeros.
  __device__ static WideLoad gathered(const T* from, Index stride, Index present) {
    WideLoad load{};
#pragma unroll
    for (int i = 0; i < count; ++i) {
      if (i < present) load.values[i] = from[i * stride];
    }
    return load;
  }
};

}  // namespace gridkeel::ml

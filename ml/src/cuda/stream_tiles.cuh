#pragma once

// Tiles that arrive in shared memory while others are in use, on any GPU.

#include <cuda_pipeline_primitives.h>

#include "gridkeel/core/types.hpp"

namespace gridkeel::ml {

/// 16 bytes, or zeros where `from` is null. They arrive with the next __pipeline_commit().
__device__ inline void load_or_clear(void* to, const void* from) {
  if (from != nullptr) {
    __pipeline_memcpy_async(to, from, sizeof(uint4));
  } else {
    *static_cast<uint4*>(to) = {};
  }
}

/// Calls use(stage) on `count` tiles, which load(stage) brings in order. With two stages, a tile arrives
/// while the last is used.
template <class Load, class Use>
__device__ void stream_tiles(Index count, int stages, const Load& load, const Use& use) {
  for (Index next = 0; next < count + stages - 1; ++next) {
    if (next < count) load(static_cast<int>(next & (stages - 1)));
    __pipeline_commit();
    if (next < stages - 1) continue;
    if (stages == 2) {
      __pipeline_wait_prior(1);
    } else {
      __pipeline_wait_prior(0);
    }
    __syncthreads();
    use(static_cast<int>((next + 1) & (stages - 1)));
    __syncthreads();
  }
}

}  // namespace gridkeel::ml

#pragma once

// Tokens of a head in any GPU's shared memory, and attention's two kinds of product with them: on the tensor
// cores where those take the type, else by multiply-adds that leave their sums in the same places.

#include "cuda/attention/softmax.cuh"
#include "cuda/stream_tiles.cuh"
#include "cuda/warp_instructions.cuh"
#include "gridkeel/core/detail/shared_memory.cuh"
#include "tensor/wide.hpp"

namespace gridkeel::ml {

/// The padding starts each row four banks after the last.
template <class T, int Width>
struct alignas(16) HeadRow {
  T values[Width + Wide<T>::count];
};

/// A head's tokens from one on. Those from `end` on, and the columns beyond the width, are zeros.
struct TokenRange {
  int batch, head, first, end, width;
};

/// Called by the whole block. The rows arrive with the next __pipeline_commit().
template <class T, int Width>
__device__ void load_rows(HeadRow<T, Width>* rows, int count, const Heads& tensor, const TokenRange& range) {
  constexpr int load = Wide<T>::count, per_row = Width / load;
  for (int i = static_cast<int>(threadIdx.x); i < count * per_row; i += static_cast<int>(blockDim.x)) {
    const int token = range.first + i / per_row, column = i % per_row * load;
    T* to = &rows[i / per_row].values[column];
    if (token < range.end && column < range.width) {
      __pipeline_memcpy_async(to, tensor.at<T>(range.batch, range.head, token) + column, sizeof(uint4));
    } else {
      *reinterpret_cast<uint4*>(to) = {};
    }
  }
}

/// A warp's 16 rows, from a column on.
template <class T, int Columns>
__device__ void store_rows(const Sums<Columns>& sums, const Heads& tensor, const TokenRange& range,
                           int first_column) {
  struct alignas(2 * sizeof(T)) Pair {
    T first, second;
  };
#pragma unroll
  for (int i = 0; i < sums.count; i += 2) {
    const int token = range.first + sums.first_row() + sums.row(i),
              column = first_column + sums.first_column() + sums.column(i);
    if (token < range.end && column < range.width) {
      *reinterpret_cast<Pair*>(tensor.at<T>(range.batch, range.head, token) + column) = {T(sums[i]),
                                                                                         T(sums[i + 1])};
    }
  }
}

/// a b': each of a warp's 16 tokens with each of a tile's.
template <int Tokens, class T, int Width>
__device__ Sums<Tokens> dots_of(const HeadRow<T, Width>* a, const HeadRow<T, Width>* b) {
  Sums<Tokens> dots = {};
  const int lane = lane_index();
  if constexpr (has_tensor_cores<T>) {
#pragma unroll
    for (int term = 0; term < Width; term += 16) {
      unsigned left[4], right[4];
      load_blocks<false>(left, &a[lane % 16].values[term + lane / 16 * 8]);
#pragma unroll
      for (int token = 0; token < Tokens; token += 16) {
        load_blocks<false>(right, &b[token + lane / 16 * 8 + lane % 8].values[term + lane / 8 % 2 * 8]);
        multiply_block<T>(&dots[token / 2], left, &right[0]);
        multiply_block<T>(&dots[token / 2 + 4], left, &right[2]);
      }
    }
  } else {
#pragma unroll 1
    for (int term = 0; term < Width; term += Wide<T>::count) {
#pragma unroll
      for (int i = 0; i < dots.count; ++i) {
        const auto left = Wide<T>::load(&a[dots.first_row() + dots.row(i)].values[term]);
        const auto right = Wide<T>::load(&b[dots.first_column() + dots.column(i)].values[term]);
#pragma unroll
        for (int j = 0; j < left.count; ++j) dots[i] += left[j] * right[j];
      }
    }
  }
  return dots;
}

/// sums += weights b, for b's columns from one on.
template <int Columns, int Tokens, class T, int Width>
__device__ void add_weighted(Sums<Columns>& sums, const Sums<Tokens>& weights, const HeadRow<T, Width>* b,
                             int first_column) {
  const int lane = lane_index();
  if constexpr (has_tensor_cores<T>) {
    const Packed<T, Tokens> left(weights.values);
#pragma unroll
    for (int token = 0; token < Tokens; token += 16) {
#pragma unroll
      for (int column = 0; column < Columns; column += 16) {
        unsigned right[4];
        load_blocks<true>(right, &b[token + lane % 16].values[first_column + column + lane / 16 * 8]);
        multiply_block<T>(&sums[column / 2], &left.pairs[token / 4], &right[0]);
        multiply_block<T>(&sums[column / 2 + 4], &left.pairs[token / 4], &right[2]);
      }
    }
  } else {
    // Each member of a quad in turn hands out its weights.
#pragma unroll 1
    for (int member = 0; member < quad_threads; ++member) {
#pragma unroll
      for (int w = 0; w < weights.count; ++w) {
        const float weight = __shfl_sync(whole_warp, weights[w], member, quad_threads);
        const T* right = &b[2 * member + weights.column(w)].values[first_column + sums.first_column()];
#pragma unroll
        for (int i = 0; i < sums.count; ++i) {
          if (sums.half(i) == weights.half(w)) sums[i] += weight * right[sums.column(i)];
        }
      }
    }
  }
}

constexpr int most_warps = 4;

/// As many warps as the GPU's shared memory holds beside one stage, and a second stage if that leaves room
/// for two blocks, or would not anyway.
struct WarpPlan {
  int warps = most_warps, stages = 1;
  std::size_t bytes = 0;

  WarpPlan(const Device& device, std::size_t warp_bytes, std::size_t stage_bytes) {
    const std::size_t limit = detail::shared_memory_limit(device);
    while (warps > 1 && warps * warp_bytes + stage_bytes > limit) warps /= 2;
    bytes = warps * warp_bytes + stage_bytes;
    if (bytes + stage_bytes > (2 * bytes > limit ? limit : limit / 2)) return;
    stages = 2;
    bytes += stage_bytes;
  }
};

/// Tokens in a tile of at most so many bytes.
template <class T, int Width>
constexpr int tokens_within(int bytes) {
  return detail::smaller(bytes / Width / static_cast<int>(sizeof(T)), sizeof(T) == 2 ? 64 : 32);
}

}  // namespace gridkeel::ml

#pragma once

// What happens to a warp's scores between attention's products, on any GPU.

#include "cuda/attention/job.hpp"
#include "cuda/sums.cuh"
#include "gridkeel/core/detail/quick_maths.hpp"

namespace gridkeel::ml {

/// For a warp whose rows are queries, sets the values of the keys that they do not see.
template <int Columns>
__device__ void hide_keys(Sums<Columns>& values, const AttentionSizes& sizes, int first_query, int first_key,
                          float hidden) {
  if (first_key + Columns <= sizes.keys_end(first_query)) return;
  const int query = first_query + values.first_row(), key = first_key + values.first_column();
  const int ends[2] = {sizes.keys_end(query) - key, sizes.keys_end(query + 8) - key};
#pragma unroll
  for (int i = 0; i < values.count; ++i)
    values[i] = values.column(i) < ends[values.half(i)] ? values[i] : hidden;
}

/// For a warp whose rows are keys, clears the weights of the queries that do not see them.
template <int Columns>
__device__ void hide_queries(Sums<Columns>& weights, const AttentionSizes& sizes, int first_key,
                             int first_query) {
  if (first_query >= sizes.queries_start(first_key + warp_rows - 1)) return;
  const int start =
      sizes.queries_start(first_key + weights.first_row()) - first_query - weights.first_column();
#pragma unroll
  for (int i = 0; i < weights.count; ++i)
    weights[i] = weights.column(i) - weights.row(i) >= start ? weights[i] : 0;
}

/// The softmax of a thread's two rows, whose scores come a tile at a time.
/// Terms are relative to the greatest score so far, and what earlier ones made is scaled down when that
/// grows.
class OnlineSoftmax {
 public:
  /// For what the earlier terms made.
  float factors[2] = {};

  __device__ explicit OnlineSoftmax(float scale) : scale_(scale), to_exponent_(scale * detail::log2_e) {}

  /// Turns scores into terms.
  template <int Columns>
  __device__ void add(Sums<Columns>& scores) {
    float greatest[2] = {greatest_[0], greatest_[1]}, shifts[2];
#pragma unroll
    for (int i = 0; i < scores.count; ++i)
      greatest[scores.half(i)] = fmaxf(greatest[scores.half(i)], scores[i]);
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      greatest[row] = fmaxf(greatest[row], __shfl_xor_sync(whole_warp, greatest[row], 1));
      greatest[row] = fmaxf(greatest[row], __shfl_xor_sync(whole_warp, greatest[row], 2));
      // Both products are rounded as the terms' shifts were, so that the roundings cancel.
      shifts[row] = greatest[row] == -INFINITY ? 0 : -exponent_of(greatest[row]);
      factors[row] = detail::power_of_two(exponent_of(greatest_[row]) + shifts[row]);
      greatest_[row] = greatest[row];
      sums_[row] *= factors[row];
    }
#pragma unroll
    for (int i = 0; i < scores.count; ++i) {
      scores[i] = detail::power_of_two(fmaf(scores[i], to_exponent_, shifts[scores.half(i)]));
      sums_[scores.half(i)] += scores[i];
    }
  }

  /// Divides by the sums of the terms, and writes their logarithms if they are wanted.
  template <int Width>
  __device__ void finish(Sums<Width>& out, const AttentionSizes& sizes, const Matrices& log_sums,
                         const BlockShare& share, int first_query) {
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      float sum = sums_[row];
      sum += __shfl_xor_sync(whole_warp, sum, 1);
      sum += __shfl_xor_sync(whole_warp, sum, 2);
      factors[row] = sum == 0 ? 0 : 1 / sum;
      const int query = first_query + out.first_row() + 8 * row;
      if (log_sums && query < sizes.queries && out.first_column() == 0) {
        // The greatest term is 1 but for its shift's rounding.
        const float top = greatest_[row],
                    top_term = detail::power_of_two(fmaf(top, to_exponent_, -exponent_of(top)));
        static_cast<float*>(log_sums.data)[log_sums.offset(share.batch, share.head, query)] =
            sum == 0 ? -INFINITY : __fmul_rn(top, scale_) + logf(sum / top_term);
      }
    }
    out.scale_rows(factors);
  }

 private:
  __device__ float exponent_of(float score) const { return __fmul_rn(score, to_exponent_); }

  float scale_, to_exponent_;
  float greatest_[2] = {-INFINITY, -INFINITY};
  /// Of this thread's columns.
  float sums_[2] = {};
};

/// The summaries of a warp whose rows are queries.
class RowSummaries {
 public:
  /// `first` is that of the warp's first row.
  __device__ explicit RowSummaries(const PairSummary* first) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int row = SumLayout::first_row() + 8 * half;
      own_.shifts[half] = first[row / 2].shifts[row % 2];
      own_.mean_slopes[half] = first[row / 2].mean_slopes[row % 2];
    }
  }
  __device__ float shift(int i) const { return own_.shifts[SumLayout::half(i)]; }
  __device__ float mean_slope(int i) const { return own_.mean_slopes[SumLayout::half(i)]; }

 private:
  PairSummary own_;
};

/// Those of a tile whose columns are queries.
class ColumnSummaries {
 public:
  __device__ explicit ColumnSummaries(const PairSummary* first)
      : own_(first + SumLayout::first_column() / 2) {}
  __device__ float shift(int i) const { return of_pair(own_[SumLayout::column(i) / 2].shifts, i); }
  __device__ float mean_slope(int i) const { return of_pair(own_[SumLayout::column(i) / 2].mean_slopes, i); }

 private:
  /// Loads both, for the neighbour's sake.
  __device__ static float of_pair(const float* pair, int i) {
    const float2 both = *reinterpret_cast<const float2*>(pair);
    return i % 2 == 0 ? both.x : both.y;
  }

  const PairSummary* own_;
};

/// Turns scores into the softmax's weights. Float spends two more instructions, so that a lone key weighs 1.
template <class T, int Columns, class Summaries>
__device__ void weigh(Sums<Columns>& scores, const Summaries& summaries, float scale) {
#pragma unroll
  for (int i = 0; i < scores.count; ++i) {
    scores[i] = detail::power_of_two(std::is_same_v<T, float>
                                         ? (__fmul_rn(scores[i], scale) + summaries.shift(i)) * detail::log2_e
                                         : fmaf(scores[i], scale * detail::log2_e, summaries.shift(i)));
  }
}

/// Turns the slopes by the weights, dO . v, into those by the scaled scores.
template <int Columns, class Summaries>
__device__ void pass_through_softmax(Sums<Columns>& slopes, const Sums<Columns>& weights,
                                     const Summaries& summaries) {
#pragma unroll
  for (int i = 0; i < slopes.count; ++i) slopes[i] = weights[i] * (slopes[i] - summaries.mean_slope(i));
}

}  // namespace gridkeel::ml

// The passes over the queries that come before attention's own kernels.

#include "cuda/attention/job.hpp"
#include "cuda/sums.cuh"
#include "gridkeel/core/detail/quick_maths.hpp"
#include "gridkeel/core/detail/shared_memory.cuh"
#include "gridkeel/core/launch.cuh"
#include "tensor/wide.hpp"

namespace gridkeel::ml {
namespace {

constexpr int row_threads = 8;
constexpr int threads = summary_padding * row_threads;

template <class T>
__global__ void __launch_bounds__(threads) summarise(AttentionSizes sizes, Heads out, Heads out_gradient,
                                                     Matrices log_sums, PairSummary* summaries) {
  const BlockShare share = sizes.query_share(blockIdx.x, summary_padding, 1);
  const int query = share.first_row + static_cast<int>(threadIdx.x / row_threads);
  const int member = static_cast<int>(threadIdx.x % row_threads),
            width = query < sizes.queries ? sizes.width : 0;
  float sum = 0;
  for (int column = member * Wide<T>::count; column < width; column += row_threads * Wide<T>::count) {
    const auto values = Wide<T>::load(out.at<T>(share.batch, share.head, query) + column);
    const auto slopes = Wide<T>::load(out_gradient.at<T>(share.batch, share.head, query) + column);
#pragma unroll
    for (int i = 0; i < Wide<T>::count; ++i) sum += values[i] * slopes[i];
  }
#pragma unroll
  for (int distance = row_threads / 2; distance > 0; distance /= 2)
    sum += __shfl_xor_sync(whole_warp, sum, distance);
  if (member != 0) return;
  const float log_sum =
      query < sizes.queries ? log_sums.load<float>(share.batch, share.head, query) : -INFINITY;
  PairSummary& pair = summaries[sizes.summary_index(share.batch, share.head, query)];
  pair.shifts[query % 2] =
      log_sum == -INFINITY ? -INFINITY : -log_sum * (std::is_same_v<T, float> ? 1 : detail::log2_e);
  pair.mean_slopes[query % 2] = sum;
}

template <class T>
struct ScaleHeads {
  Heads from, to;
  Index heads;
  float factor;

  GK_HD void operator()(Index column, Index token, Index head) const {
    to.at<T>(head / heads, head % heads, token)[column] =
        T(factor * from.at<T>(head / heads, head % heads, token)[column]);
  }
};

}  // namespace

Buffer<PairSummary> summarise_queries(const Device& device, const AttentionSizes& sizes,
                                      const ConstTensorView& out, const ConstTensorView& out_gradient,
                                      const Matrices& log_sums) {
  Buffer<PairSummary> summaries(device, sizes.summary_index(sizes.batch, 0, 0));
  with_layer_type(out.type(), [&]<class T>(T) {
    detail::launch_with_shared(device, summarise<T>, {sizes.query_blocks(summary_padding), threads, 0}, sizes,
                               Heads(out), Heads(out_gradient), log_sums, summaries.data());
  });
  return summaries;
}

void scale_heads(const Device& device, const ConstTensorView& from, float factor, const TensorView& to) {
  with_layer_type(to.type(), [&]<class T>(T) {
    for_each(device, GridShape(to.extent(3), to.extent(2), to.extent(0) * to.extent(1)),
             ScaleHeads<T>{Heads(from), Heads(to), to.extent(1), factor});
  });
}

}  // namespace gridkeel::ml

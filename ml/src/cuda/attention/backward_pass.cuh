#pragma once

// The backward pass is one kernel run twice, with the weights P = softmax(scale Q K') found again in each:
//
//     a block keeps   and streams   to find                               and add up
//     Q, dO           K, V          P, and dS from dO V'                  dQ = scale dS K
//     K, V            Q, dO         their transposes, from K Q', V dO'    dK = scale dS' Q, dV = P' dO
//
// That is seven products where five would do, but no sum is shared between blocks: there are no atomics, and
// the bits are the same every time. Of each pair of tensors, the first makes the scores and the second the
// slopes.

#include "cuda/attention/softmax.cuh"

namespace gridkeel::ml {

enum class Kept : std::uint8_t { queries, keys };

template <class Tensor>
struct TensorPair {
  Tensor first, second;
};

/// A pass's tensors. The queries' pass has no second gradient.
template <class Tensor>
struct PassTensors {
  TensorPair<Tensor> kept, streamed, gradients;
};

inline PassTensors<ConstTensorView> tensors_for(Kept kept, const BackwardJob& job) {
  const TensorPair<ConstTensorView> of_queries{job.query, job.out_gradient}, of_keys{job.key, job.value};
  if (kept == Kept::queries) return {of_queries, of_keys, {job.query_gradient, job.query_gradient}};
  return {of_keys, of_queries, {job.key_gradient, job.value_gradient}};
}

/// Where a tile of the streamed tensors starts.
struct StreamedTile {
  int head, first_token;
};

/// A block's part in a pass whose tiles have `Columns` tokens.
template <Kept Side, int Width, int Columns>
class BackwardPass {
 public:
  static constexpr bool keeps_keys = Side == Kept::keys;
  /// Of the gradients' columns, a block has this many from first_column() on.
  static constexpr int gradient_width = keeps_keys ? detail::smaller(Width, most_key_gradient_width) : Width;

  static dim3 blocks(const AttentionSizes& sizes, int rows) {
    return dim3(keeps_keys ? sizes.key_blocks(rows) : sizes.query_blocks(rows), Width / gradient_width);
  }

  const BlockShare share;

  __device__ BackwardPass(const AttentionSizes& sizes, int rows)
      : share(keeps_keys ? sizes.key_share(blockIdx.x, rows, Columns)
                         : sizes.query_share(blockIdx.x, rows, Columns)),
        sizes_(sizes) {}

  __device__ static int first_column() {
    return Width == gradient_width ? 0 : static_cast<int>(blockIdx.y) * gradient_width;
  }

  // Keys meet the queries of every head in their group.
  __device__ Index tile_count() const { return Index{share.tiles} * (keeps_keys ? sizes_.group() : 1); }
  __device__ StreamedTile first_tile() const {
    return {keeps_keys ? share.head * sizes_.group() : share.head / sizes_.group(), share.first_met};
  }
  __device__ StreamedTile tile_after(StreamedTile tile) const {
    if (!keeps_keys || tile.first_token + Columns < sizes_.queries)
      return {tile.head, tile.first_token + Columns};
    return {tile.head + 1, share.first_met};
  }

  /// Turns a warp's scores into weights, which are 0 where the mask hides a key.
  template <class T, class Summaries>
  __device__ void find_weights(Sums<Columns>& scores, const Summaries& summaries, int first_row,
                               StreamedTile tile) const {
    weigh<T>(scores, summaries, sizes_.scale);
    if constexpr (keeps_keys) {
      hide_queries(scores, sizes_, first_row, tile.first_token);
    } else {
      hide_keys(scores, sizes_, first_row, tile.first_token, 0);
    }
  }

 private:
  const AttentionSizes& sizes_;
};

}  // namespace gridkeel::ml

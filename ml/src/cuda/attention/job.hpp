#pragma once

// Attention as the GPU's kernels take it, and how their blocks share it out.

#include "attention/problem.hpp"
#include "gridkeel/core/error.hpp"
#include "tensor/matrices.hpp"

namespace gridkeel::ml {

/// [batch, head, token, column], with rows that are whole 16-byte loads.
struct Heads {
  void* data;
  Index batch_stride, head_stride, token_stride;

  explicit Heads(const ConstTensorView& tensor)
      : data(const_cast<void*>(tensor.data())),
        batch_stride(tensor.stride(0)),
        head_stride(tensor.stride(1)),
        token_stride(tensor.stride(2)) {}

  template <class T>
  GK_HD T* at(Index batch, Index head, Index token) const {
    return static_cast<T*>(data) + batch * batch_stride + head * head_stride + token * token_stride;
  }
};

/// What the backward pass needs of two neighbouring queries. A weight is 2^(score * scale * log2 e + shift),
/// in float e^(score * scale + shift), and the loss's slope by a scaled score is weight * (dO . v - mean
/// slope).
struct alignas(16) PairSummary {
  float shifts[2], mean_slopes[2];
};

/// A head's summaries are padded to a multiple of this, with queries whose weights are 0.
constexpr int summary_padding = 128;

/// Some rows of a head, and the tokens of the other side that they meet: tiles from `first_met` on.
struct BlockShare {
  int batch, head, first_row;
  int first_met, tiles;
};

struct AttentionSizes {
  int batch, heads, key_heads, queries, keys, width, reach;
  float scale;

  GK_HD int group() const { return heads / key_heads; }
  GK_HD Index padded_queries() const { return detail::ceil_div(queries, summary_padding) * summary_padding; }
  GK_HD Index summary_index(int of_batch, int head, int query) const {
    return ((Index{of_batch} * heads + head) * padded_queries() + query) / 2;
  }

  /// Query i sees the keys before this.
  GK_HD int keys_end(int query) const { return detail::smaller(keys, query + reach + 1); }
  /// Key j is seen by the queries from this on.
  GK_HD int queries_start(int key) const { return key - reach; }

  unsigned query_blocks(int rows) const {
    return checked(Index{batch} * heads * detail::ceil_div(queries, rows));
  }
  unsigned key_blocks(int rows) const {
    return checked(Index{batch} * key_heads * detail::ceil_div(keys, rows));
  }

  // A block meets at least one tile. Under a causal mask, the last queries and the first keys have the most
  // work.

  GK_HD BlockShare query_share(unsigned block, int rows, int tile_keys) const {
    const unsigned per_head = (queries + rows - 1) / rows;
    const Turn turn = turn_of(block, per_head, batch * heads);
    const int first = static_cast<int>(per_head - 1 - turn.rank) * rows;
    const int end = detail::larger(keys_end(detail::smaller(first + rows, queries) - 1), 1);
    return {turn.head / heads, turn.head % heads, first, 0, (end + tile_keys - 1) / tile_keys};
  }

  GK_HD BlockShare key_share(unsigned block, int rows, int tile_queries) const {
    const Turn turn = turn_of(block, (keys + rows - 1) / rows, batch * key_heads);
    const int first = turn.rank * rows;
    const int first_tile =
        detail::smaller(detail::larger(queries_start(first), 0), queries - 1) / tile_queries;
    return {turn.head / key_heads, turn.head % key_heads, first, first_tile * tile_queries,
            (queries + tile_queries - 1) / tile_queries - first_tile};
  }

 private:
  /// A head of the whole batch, and a block's rank in it, from the most work to the least.
  struct Turn {
    int head, rank;
  };

  /// A few heads at a time: the L2 cache holds those, and they have enough short blocks to even out the end.
  GK_HD static Turn turn_of(unsigned block, unsigned per_head, unsigned all_heads) {
    constexpr unsigned together = 4;
    const unsigned first = block / per_head / together * together, within = block - first * per_head;
    const unsigned count = detail::smaller(together, all_heads - first);
    return {static_cast<int>(first + within % count), static_cast<int>(within / count)};
  }

  static unsigned checked(Index blocks) {
    if (blocks >> 31 != 0) throw InvalidArgument("attention: the batch is too large for one call");
    return static_cast<unsigned>(blocks);
  }
};

/// The scale is above 0.
struct ForwardJob {
  AttentionSizes sizes;
  ConstTensorView query, key, value, out;
  /// [batch, head, query], or no data.
  Matrices log_sums;
};

struct BackwardJob {
  AttentionSizes sizes;
  ConstTensorView query, key, value, out_gradient;
  const PairSummary* summaries;
  ConstTensorView query_gradient, key_gradient, value_gradient;
};

/// Calls body(std::integral_constant) with the width of the kernels that serve `width`.
template <class Body>
void with_kernel_width(int width, const Body& body) {
  if (width <= 64) return body(std::integral_constant<int, 64>{});
  return width <= 128 ? body(std::integral_constant<int, 128>{}) : body(std::integral_constant<int, 256>{});
}

/// The registers hold this much of both dK and dV, so wider heads take two blocks for each tile of keys.
constexpr int most_key_gradient_width = 128;

Buffer<PairSummary> summarise_queries(const Device& device, const AttentionSizes& sizes,
                                      const ConstTensorView& out, const ConstTensorView& out_gradient,
                                      const Matrices& log_sums);

void scale_heads(const Device& device, const ConstTensorView& from, float factor, const TensorView& to);

// For Half and BFloat16.
void attend_on_hopper(const Device& device, const ForwardJob& job);
void differentiate_on_hopper(const Device& device, const BackwardJob& job);

// For any GPU and type.
void attend_in_warps(const Device& device, const ForwardJob& job);
void differentiate_in_warps(const Device& device, const BackwardJob& job);

}  // namespace gridkeel::ml

#pragma once

// Tokens of a head in Hopper's shared memory, and attention's two kinds of product with them.

#include "cuda/attention/softmax.cuh"
#include "cuda/hopper/pipeline.cuh"
#include "cuda/hopper/tiles.cuh"

namespace gridkeel::ml::hopper {

template <class T, int Tokens, int Width>
struct HeadTile {
  static constexpr int slab_count = Width / slab_columns;
  Slab<Tokens> slabs[slab_count];

  /// The tensor's boxes have `Tokens` rows. Columns beyond its width arrive as zeros.
  __device__ void load(const TensorMap& tensor, int batch, int head, int first_token, Barrier& done) {
#pragma unroll
    for (int slab = 0; slab < slab_count; ++slab) {
      load_box(&slabs[slab], tensor, {batch, head, first_token, slab * slab_columns}, done);
    }
  }

  __device__ Operand<T, Terms::along_rows> columns_as_terms(int step) const {
    return slabs[step / slab_steps].template operand<T, Terms::along_rows>(step % slab_steps);
  }

  /// Writes a warp's sums to a tensor by way of its rows here, which no product may still read.
  template <int Columns>
  __device__ void store(const Sums<Columns>& sums, int warp, const TensorMap& tensor, Corner at) {
    const int first_row = warp % group_warps * warp_rows;
#pragma unroll
    for (int slab = 0; slab < Columns / slab_columns; ++slab, at.column += slab_columns) {
      const Packed<T, slab_columns> packed(sums.values + slab * std::ptrdiff_t{Sums<slab_columns>::count});
      store_rows(packed.pairs, &slabs[slab].rows[first_row], tensor, at);
    }
  }
};

constexpr int step_terms = step_bytes / 2;

/// Enqueues dots = a b': every token of one tile with every token of another.
template <class T, int Tokens, int Width>
__device__ void enqueue_dots(Sums<Tokens>& dots, const HeadTile<T, group_rows, Width>& a,
                             const HeadTile<T, Tokens, Width>& b) {
  begin_products(dots);
#pragma unroll
  for (int step = 0; step < Width / step_terms; ++step)
    multiply(dots, a.columns_as_terms(step), b.columns_as_terms(step), step > 0);
  commit_products();
}

/// Enqueues sums += weights b, for b's columns from a slab on.
template <class T, int Tokens, int Columns>
__device__ void enqueue_weighted(Sums<Columns>& sums, Packed<T, Tokens>& weights, const Slab<Tokens>& b) {
  begin_products(sums, weights);
#pragma unroll
  for (int i = 0; i < weights.count; i += 4)
    multiply(sums, &weights.pairs[i], b.template operand<T, Terms::down_columns>(i / 4), true);
  commit_products();
}

/// Calls body(T{}, width) with the kernel's element type and width.
template <class Body>
void with_kernel_types(ElementType type, int width, const Body& body) {
  with_kernel_width(width, [&](auto kernel_width) {
    return type == ElementType::float16 ? body(Half{}, kernel_width) : body(BFloat16{}, kernel_width);
  });
}

}  // namespace gridkeel::ml::hopper

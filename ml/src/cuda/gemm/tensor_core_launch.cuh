#pragma once

// Shares a product out among the blocks of the tensor cores' kernel.

#include "cuda/gemm/operand.hpp"
#include "cuda/gemm/tensor_core_kernel.cuh"

namespace gridkeel::ml::hopper {

/// A pair's two tiles are one above the other and share B, or side by side and share A.
enum class Pairing : std::uint8_t { stacked, beside, either };

class TilePlan {
 public:
  TilePlan(const Device& device, const Product& whole, Pairing pairing)
      : device_(device),
        pairing_(pairing),
        pairs_(std::max(detail::gpu_attribute(device, cudaDevAttrMultiProcessorCount) / pair_blocks, 1)),
        // Narrow tiles read a third more for each product, so they must save a fifth of the work.
        columns_(5 * longest_share(whole, narrow) <= 4 * longest_share(whole, wide) ? narrow : wide),
        split_(device, whole, pairs_ / order_for(whole, columns_).count, least_part_terms),
        order_(order_for(split_.product(), columns_)) {
    order_.check_count();
  }

  bool shares_a() const { return order_.tile_rows == block_rows; }

  GemmJob job(const GemmInput& a, const GemmInput& b) const {
    const Product& product = split_.product();
    const ConstTensorView c = as_tensor(device_, product, product.c, product.rows, product.columns);
    const Index boxed_columns = boxed_columns_of(c);
    return {.a = a,
            .b = b,
            .boxed_columns = boxed_columns,
            .c = boxed_columns > 0 ? make_tensor_map(device_, c, warp_rows) : TensorMap{},
            .product = product,
            .order = order_,
            .parts = split_.parts(),
            .stages_per_tile = static_cast<int>(
                detail::ceil_div(split_.parts().terms * bytes_of(product.a.type), row_bytes)),
            .stores_runs = has_aligned_runs(product.c, SumLayout::run),
            .only_scales = only_scales(product)};
  }

  template <int ElementBytes, class Feed>
  void launch(const typename Feed::Job& job) const {
    columns_ == narrow ? launch_tiles<ElementBytes, narrow, Feed>(job)
                       : launch_tiles<ElementBytes, wide, Feed>(job);
    split_.finish();
  }

 private:
  static constexpr int narrow = 128, wide = 256;
  static constexpr Index least_part_terms = 1024;

  TileOrder order_for(const Product& product, int columns) const {
    const TileOrder stacked(product, pair_blocks * block_rows, columns),
        beside(product, block_rows, pair_blocks * columns);
    const bool is_beside =
        pairing_ == Pairing::either ? beside.count < stacked.count : pairing_ == Pairing::beside;
    return is_beside ? beside : stacked;
  }

  /// The busiest pair's products. Writing and adding a part's sums costs as much as one part of the least
  /// size.
  double longest_share(const Product& whole, int columns) const {
    const TileOrder order = order_for(whole, columns);
    const Index terms = DepthSplit::part_terms(whole.depth, pairs_ / order.count, least_part_terms);
    return static_cast<double>(order.longest_share(pairs_)) *
           static_cast<double>(terms + (terms < whole.depth ? least_part_terms : 0));
  }

  /// The copy engine ends a row's stores at a multiple of 16 bytes, so it must keep off a row that ends
  /// elsewhere.
  static Index boxed_columns_of(const ConstTensorView& c) {
    if (bytes_of(c.type()) != 2 || !is_addressable(c)) return 0;
    const Index columns = c.extent(-1);
    return columns == aligned_length(columns, c.type()) ? columns + slab_columns - 1 : columns;
  }

  template <int ElementBytes, int Columns, class Feed>
  void launch_tiles(const typename Feed::Job& job) const {
    using Shared = typename GemmBlock<ElementBytes, Columns, Feed>::Shared;
    const auto blocks = static_cast<unsigned>(pair_blocks * std::min(pairs_, order_.count));
    detail::launch_with_shared(device_, multiply_tiles<ElementBytes, Columns, Feed>,
                               {blocks, block_threads, shared_bytes_for<Shared>}, job);
  }

  const Device& device_;
  Pairing pairing_;
  Index pairs_;
  int columns_;
  DepthSplit split_;
  TileOrder order_;
};

}  // namespace gridkeel::ml::hopper

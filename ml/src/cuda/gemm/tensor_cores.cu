// Fits a product to the tensor cores' kernel.

#include "cuda/gemm/kernels.hpp"
#include "cuda/gemm/operand.hpp"
#include "cuda/gemm/tensor_core_kernel.cuh"

namespace gridkeel::ml {
namespace {

using namespace hopper;

/// Nothing if the copy engine cannot serve [batch, 1, line, term] as it lies.
std::optional<Terms> run_of(const ConstTensorView& lines) {
  if (is_addressable(lines)) return Terms::along_rows;
  if (bytes_of(lines.type()) == 2 && is_addressable(lines.transposed())) return Terms::down_columns;
  return {};
}

/// The operand, or a copy of it in `scratch` if it is one of 8 bits that wgmma cannot take.
GemmInput input_of(const Device& device, const ConstTensorView& lines, bool is_shared,
                   std::optional<ScratchTensor>& scratch) {
  const std::optional<Terms> run = run_of(lines);
  const ConstTensorView stored = !run ? scratch.emplace(copy_of(device, lines, lines.type())).view()
                                 : *run == Terms::along_rows ? lines
                                                             : lines.transposed();
  return {make_tensor_map(device, stored, box_rows), run.value_or(Terms::along_rows), is_shared};
}

/// A pair's two tiles, one above the other or side by side: whichever needs fewer.
TileOrder order_for(const Product& product, int columns) {
  const TileOrder stacked(product, pair_blocks * block_rows, columns),
      beside(product, block_rows, pair_blocks * columns);
  return beside.count < stacked.count ? beside : stacked;
}

/// The copy engine ends a row's stores at a multiple of 16 bytes, so it must keep off a row that ends
/// elsewhere.
Index boxed_columns_of(const ConstTensorView& c) {
  if (bytes_of(c.type()) != 2 || !is_addressable(c)) return 0;
  const Index columns = c.extent(-1);
  return columns == aligned_length(columns, c.type()) ? columns + slab_columns - 1 : columns;
}

template <int ElementBytes, int Columns>
void launch(const Device& device, const GemmJob& job, Index pairs) {
  const auto blocks = static_cast<unsigned>(pair_blocks * std::min(pairs, job.order.count));
  detail::launch_with_shared(
      device, multiply_tiles<ElementBytes, Columns>,
      {blocks, block_threads, shared_bytes_for<typename GemmBlock<ElementBytes, Columns>::Shared>}, job);
}

}  // namespace

bool suits_tensor_cores(const Device& device, const Product& product) {
  if (std::max({product.batches, product.rows, product.columns, product.depth}) > most_extent) return false;
  return bytes_of(product.a.type) == 1 ||
         (run_of(lines_of_a(device, product)) && run_of(lines_of_b(device, product)));
}

void multiply_on_tensor_cores(const Device& device, const Product& whole) {
  const Index pairs =
      std::max(detail::gpu_attribute(device, cudaDevAttrMultiProcessorCount) / pair_blocks, 1);
  constexpr Index least_part_terms = 1024;
  const DepthSplit split(device, whole, pairs / order_for(whole, 128).count, least_part_terms);
  const Product& product = split.product();
  const TileOrder wide = order_for(product, 256), narrow = order_for(product, 128);
  // Narrow tiles read a third more for each product, so they must save a fifth of the work.
  const bool is_narrow = 5 * narrow.longest_share(pairs) <= 4 * wide.longest_share(pairs);
  const TileOrder& order = is_narrow ? narrow : wide;
  order.check_count();

  const bool shares_a = order.tile_rows == block_rows;
  const int bytes = bytes_of(product.a.type);
  const ConstTensorView c = as_tensor(device, product, product.c, product.rows, product.columns);
  const Index boxed_columns = boxed_columns_of(c);
  std::optional<ScratchTensor> a_copy, b_copy;
  const GemmJob job{
      .a = input_of(device, lines_of_a(device, whole), shares_a, a_copy),
      .b = input_of(device, lines_of_b(device, whole), !shares_a, b_copy),
      .boxed_columns = boxed_columns,
      .c = boxed_columns > 0 ? make_tensor_map(device, c, warp_rows) : TensorMap{},
      .product = product,
      .order = order,
      .parts = split.parts(),
      .stages_per_tile = static_cast<int>(detail::ceil_div(split.parts().terms * bytes, row_bytes)),
      .stores_runs = has_aligned_runs(product.c, SumLayout::run),
      .only_scales = only_scales(product)};
  const auto launch_kernel = bytes == 1 ? (is_narrow ? launch<1, 128> : launch<1, 256>)
                                        : (is_narrow ? launch<2, 128> : launch<2, 256>);
  launch_kernel(device, job, pairs);
  split.finish();
}

}  // namespace gridkeel::ml

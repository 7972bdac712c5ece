// Fits a product's operands to the tensor cores' kernel.

#include "cuda/gemm/tensor_core_launch.cuh"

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

}  // namespace

bool suits_tensor_cores(const Device& device, const Product& product) {
  if (std::max({product.batches, product.rows, product.columns, product.depth}) > most_extent) return false;
  return bytes_of(product.a.type) == 1 ||
         (run_of(lines_of_a(device, product)) && run_of(lines_of_b(device, product)));
}

void multiply_on_tensor_cores(const Device& device, const Product& whole) {
  const TilePlan plan(device, whole, Pairing::either);
  std::optional<ScratchTensor> a_copy, b_copy;
  const GemmJob job = plan.job(input_of(device, lines_of_a(device, whole), plan.shares_a(), a_copy),
                               input_of(device, lines_of_b(device, whole), !plan.shares_a(), b_copy));
  bytes_of(whole.a.type) == 1 ? plan.launch<1, MatrixFeed>(job) : plan.launch<2, MatrixFeed>(job);
}

}  // namespace gridkeel::ml

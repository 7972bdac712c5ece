#pragma once

// Where C has too few tiles to fill the GPU, the terms are cut into parts. A kernel takes the parts for more
// matrices of the batch, and a second one adds up their sums in order and applies the epilogue.

#include "cuda/gemm/kernels.hpp"

namespace gridkeel::ml {

/// Which terms of which operands make a matrix of the longer batch.
struct DepthParts {
  unsigned batches;
  /// Of each part. The last may have fewer.
  Index terms;

  GK_HD unsigned operand_batch(Index batch) const { return static_cast<unsigned>(batch) % batches; }
  GK_HD Index first_term(Index batch) const { return static_cast<unsigned>(batch) / batches * terms; }
};

class DepthSplit {
 public:
  /// Into at most `wanted` parts, each a multiple of `least_terms`.
  DepthSplit(const Device& device, const Product& whole, Index wanted, Index least_terms)
      : device_(device),
        whole_(whole),
        in_parts_(whole),
        terms_(part_terms(whole.depth, wanted, least_terms)) {
    if (count() == 1) return;
    sums_ = Buffer<float>(device, count() * whole.size());
    in_parts_ = {count() * whole.batches,
                 whole.rows,
                 whole.columns,
                 whole.depth,
                 whole.a,
                 whole.b,
                 {sums_.data(), ElementType::float32, whole.rows * whole.columns, whole.columns, 1},
                 1,
                 0};
  }

  static Index part_terms(Index depth, Index wanted, Index least_terms) {
    if (wanted < 2 || depth < 2 * least_terms) return depth;
    return detail::ceil_div(depth, wanted * least_terms) * least_terms;
  }

  /// What the kernel computes.
  const Product& product() const { return in_parts_; }
  DepthParts parts() const { return {static_cast<unsigned>(whole_.batches), terms_}; }

  /// Comes after the kernel.
  void finish() const {
    if (count() > 1) finish_product(device_, whole_, sums_.data(), count());
  }

 private:
  Index count() const { return detail::ceil_div(whole_.depth, terms_); }

  const Device& device_;
  const Product& whole_;
  Product in_parts_;
  Index terms_;
  Buffer<float> sums_;
};

}  // namespace gridkeel::ml

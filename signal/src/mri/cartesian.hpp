#pragma once

#include <cstdint>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/fft.hpp"
#include "mri/value.hpp"

namespace gridkeel::mri {

/// Whether every coordinate is a whole number.
bool is_cartesian(const Device& device, Span<const double> trajectory);

/// Samples on the nodes of k-space, where a plain FFT is exact. A node may hold several, or none.
class CartesianSampling {
 public:
  CartesianSampling(const Device& device, const GridShape& matrix, Span<const double> trajectory);

  /// images = F^H samples, for any number of arrays.
  void adjoint(Span<const Value> samples, Span<Value> images) const;
  /// The sum of the weights (ones when empty) at each node, in the FFT's order: F^H W F's eigenvalues, over
  /// N.
  Buffer<float> weight_at_nodes(Span<const float> weights) const;
  /// 1 / (N times the samples that share the node).
  Buffer<float> density_weights() const;

 private:
  Device device_;
  GridShape matrix_;
  Buffer<std::uint32_t> nodes_, samples_;  ///< Pairs, sorted by node.
  Fft<float> fft_;
};

}  // namespace gridkeel::mri

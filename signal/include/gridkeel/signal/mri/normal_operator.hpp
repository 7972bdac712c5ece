#pragma once

#include <memory>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/grid_shape.hpp"
#include "gridkeel/core/linear_operator.hpp"

namespace gridkeel::mri {

struct NormalOperatorOptions {
  /// One for each sample, not negative; all ones when empty.
  Span<const float> weights;
  /// Added to the diagonal as it is.
  double shift = 0;
  /// Builds the kernel from exact sums instead of a NUFFT.
  bool exact = false;
  double nufft_tolerance = 1e-4;
};

/// SENSE's normal operator, the sum over coils of conj(S) F^H W F S, plus the shift. F^H W F is a
/// convolution, so applying it takes FFTs alone, however many samples there are.
class NormalOperator : public LinearOperator<Complex<float>> {
 public:
  /// `maps` is [coil, z, y, x] and must outlive the operator; the trajectory and the weights need not.
  NormalOperator(const Device& device, const GridShape& matrix, Span<const double> trajectory,
                 Span<const Complex<float>> maps, const NormalOperatorOptions& options = {});
  NormalOperator(const Device&, const GridShape&, Span<const double>, Buffer<Complex<float>>&& temporary_maps,
                 const NormalOperatorOptions& = {}) = delete;
  NormalOperator(NormalOperator&&) noexcept;
  NormalOperator& operator=(NormalOperator&&) noexcept;
  ~NormalOperator() override;

  bool has_adjoint() const override { return true; }
  bool capturable() const override { return true; }

 private:
  void do_apply(Span<const Complex<float>> x, Span<Complex<float>> y, Index count) const override;
  void do_adjoint(Span<const Complex<float>> y, Span<Complex<float>> x, Index count) const override;

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gridkeel::mri

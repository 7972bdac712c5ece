#include "gridkeel/signal/mri/normal_operator.hpp"

#include <fmt/core.h>

#include <cmath>

#include "mri/sense_operator.hpp"
#include "points.hpp"

namespace gridkeel::mri {

struct NormalOperator::State {
  State(const Device& device, ToeplitzKernel toeplitz, CoilArrays coil_maps)
      : kernel(std::move(toeplitz)), maps(std::move(coil_maps)), sense(device, kernel, maps, {}) {}

  ToeplitzKernel kernel;
  CoilArrays maps;
  SenseOperator sense;
};

NormalOperator::NormalOperator(const Device& device, const GridShape& matrix, Span<const double> trajectory,
                               Span<const Value> maps, const NormalOperatorOptions& options)
    : LinearOperator(device, matrix.count(), matrix.count()) {
  if (matrix.rank() < 2) {
    throw InvalidArgument(fmt::format("NormalOperator: the matrix has {} axes, not 2 or 3", matrix.rank()));
  }
  const Index samples = signal::count_points(device, matrix, trajectory);
  detail::check_span(device, maps, "NormalOperator: the maps");
  const Index coils = detail::count_arrays(maps.size(), matrix.count(), "NormalOperator: the array of maps");
  if (samples == 0 || coils == 0) {
    throw InvalidArgument(fmt::format("NormalOperator: there are {} samples and {} coils", samples, coils));
  }
  if (!options.weights.empty()) {
    detail::check_span(device, options.weights, samples, "NormalOperator: the array of weights");
  }
  if (!std::isfinite(options.shift)) throw InvalidArgument("NormalOperator: the shift is not finite");

  ToeplitzKernel kernel = make_toeplitz_kernel(
      SamplingTransform(device, matrix, trajectory, {options.exact, options.nufft_tolerance}),
      options.weights, {});
  state_ = std::make_unique<State>(device, std::move(kernel), CoilArrays::borrow(device, maps, coils));
  state_->sense.set_shift(options.shift);
}

NormalOperator::NormalOperator(NormalOperator&&) noexcept = default;
NormalOperator& NormalOperator::operator=(NormalOperator&&) noexcept = default;
NormalOperator::~NormalOperator() = default;

void NormalOperator::do_apply(Span<const Value> x, Span<Value> y, Index /*count*/) const {
  state_->sense.apply(x, y);
}

void NormalOperator::do_adjoint(Span<const Value> y, Span<Value> x, Index /*count*/) const {
  state_->sense.apply(y, x);
}

}  // namespace gridkeel::mri

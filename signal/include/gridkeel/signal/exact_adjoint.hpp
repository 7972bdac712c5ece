#pragma once

#include "gridkeel/core/complex.hpp"
#include "gridkeel/core/device.hpp"
#include "gridkeel/core/grid_shape.hpp"

namespace gridkeel::signal {

/// Enqueues Nufft's adjoint as the sum itself, with no approximation beyond float rounding (about 1e-6).
/// It takes time in proportion to points times cells. `samples` and `images` hold equally many arrays.
void exact_adjoint(const Device& device, const GridShape& shape, Span<const double> points,
                   Span<const Complex<float>> samples, Span<Complex<float>> images);

}  // namespace gridkeel::signal

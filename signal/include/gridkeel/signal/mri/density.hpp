#pragma once

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/grid_shape.hpp"

namespace gridkeel::mri {

/// Each sample's share of k-space, for any trajectory (Pipe and Menon 1999), so that F^H W F is close to the
/// identity wherever k-space is covered. A sample far from all others gets about two Nyquist cells, no more.
Buffer<float> density_weights(const Device& device, const GridShape& matrix, Span<const double> trajectory);

}  // namespace gridkeel::mri

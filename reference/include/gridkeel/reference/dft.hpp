#pragma once

// Fourier sums, term by term. Points are [sample, axis], in cycles per field of view, and
//   F[m, x] = exp(-2 pi i sum_a k_a[m] (x_a - floor(N_a / 2)) / N_a).

#include <cstdint>
#include <vector>

#include "gridkeel/reference/types.hpp"

namespace gridkeel::reference {

/// F image: one value per point.
Vector forward_dft(const std::vector<double>& points, const Vector& image, const Sizes& sizes);

/// F^H samples: one value per voxel.
Vector adjoint_dft(const std::vector<double>& points, const Vector& samples, const Sizes& sizes);

/// F^H samples at the given flat offsets only, in their order.
Vector adjoint_dft_at(const std::vector<double>& points, const Vector& samples, const Sizes& sizes,
                      const std::vector<std::int64_t>& voxels);

/// out[k] = sum_x data[x] exp(sign 2 pi i sum_a k_a x_a / N_a), unshifted and unscaled; sign is -1 or +1.
Vector uniform_dft(const Vector& data, const Sizes& sizes, int sign);

}  // namespace gridkeel::reference

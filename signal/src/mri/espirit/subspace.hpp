#pragma once

// ESPIRiT (Uecker et al. 2014), first half. Small patches of all coils' k-space lie in a subspace. With P the
// projector onto it, the coil sensitivities at x are the eigenvector, of eigenvalue 1, of
//
//   G(x)[c, c'] = sum over lags d of H[d, c, c'] exp(2 pi i d.x / N),
//   H[d, c, c'] = sum over patch positions p - q = d of P[(c, p), (c', q)] / (positions in a patch).

#include <vector>

#include "gridkeel/core/grid_shape.hpp"
#include "mri/value.hpp"

namespace gridkeel::mri {

/// The most principal components of the coils that ESPIRiT works in.
constexpr int max_virtual_coils = 32;

struct EspiritKernel {
  Index coils = 0;
  Index virtual_coils = 0;
  /// [virtual coil, coil]: orthonormal, strongest first.
  std::vector<HostValue> basis;
  /// Odd sizes, with lag 0 in the middle.
  GridShape lags;
  /// H, in virtual coils.
  std::vector<HostValue> coefficients;
};

/// `data` is [coil, z, y, x] over `box`, and not all zero. Components of its patches count as signal if they
/// rise above its noise, and above `patch_floor` times the largest energy.
EspiritKernel fit_espirit_kernel(std::vector<HostValue> data, const GridShape& box, double patch_floor);

}  // namespace gridkeel::mri

#pragma once

#include "mri/espirit/eigenmaps.hpp"

namespace gridkeel::mri {

/// The share of the calibration data's own, blurred image that lies where the eigenvalue is below
/// `threshold`. It is near 0 when ESPIRiT has understood the scan. `data` is [coil, z, y, x] over `box`.
double share_of_signal_masked(const Device& device, const std::vector<HostValue>& data, const GridShape& box,
                              const Eigenmaps& eigenmaps, double threshold);

}  // namespace gridkeel::mri

#pragma once

#include "mri/espirit/calibration_region.hpp"
#include "mri/memory_plan.hpp"
#include "mri/value.hpp"

namespace gridkeel::mri {

/// Every coil's k-space on the nodes of the region's box, [coil, z, y, x]. Cartesian samples are averaged;
/// others are fitted with a low-resolution image for each coil.
std::vector<HostValue> calibration_data(const Device& device, const Scan& scan,
                                        const CalibrationRegion& region, const MemoryPlan& memory);

}  // namespace gridkeel::mri

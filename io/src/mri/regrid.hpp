#pragma once

#include "gridkeel/io/mri.hpp"

namespace gridkeel::io {

/// Carries a scan's crop and geometry over from the matrix that its file states to scan.matrix. A trajectory
/// in cycles fixes the field of view; one in other units fixes the size of a voxel.
void regrid(mri::Scan& scan, const GridShape& stated, TrajectoryUnits units);

}  // namespace gridkeel::io

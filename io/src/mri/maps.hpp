#pragma once

#include "array/stored_array.hpp"
#include "gridkeel/io/mri.hpp"

namespace gridkeel::io {

/// Gives every frame its maps from an array [..., coil, (z,) y, x], which covers the matrix or just the crop.
void attach_maps(const StoredArray& maps, ScanFile& file);

}  // namespace gridkeel::io

#include "mri/regrid.hpp"

#include <algorithm>
#include <cmath>

namespace gridkeel::io {

void regrid(mri::Scan& scan, const GridShape& stated, TrajectoryUnits units) {
  const GridShape& matrix = scan.matrix;
  const auto growth = [&](int axis) {
    return static_cast<double>(matrix[axis]) / static_cast<double>(stated[axis]);
  };
  // The new voxel's size over the old one's.
  const auto voxel = [&](int axis) { return units == TrajectoryUnits::cycles ? 1 / growth(axis) : 1.0; };
  const auto centre = [](Index size) { return std::floor(static_cast<double>(size) / 2); };

  if (scan.crop) {
    scan.crop = GridShape::generate(matrix.rank(), [&](int axis) {
      if ((*scan.crop)[axis] == stated[axis]) return matrix[axis];
      return std::clamp<Index>(std::llround(static_cast<double>((*scan.crop)[axis]) / voxel(axis)), 1,
                               matrix[axis]);
    });
  }
  for (int axis = 0; axis < GridShape::max_rank; ++axis) {
    if (matrix[axis] == stated[axis]) continue;
    if (auto& lengths = scan.geometry.field_of_view_mm; lengths && units != TrajectoryUnits::cycles) {
      (*lengths)[axis] *= growth(axis);
    }
    if (auto& affine = scan.geometry.affine) {
      // The central voxel stays where it is.
      for (int row = 0; row < 3; ++row) {
        double& step = (*affine)[4 * row + axis];
        (*affine)[4 * row + 3] += step * (centre(stated[axis]) - voxel(axis) * centre(matrix[axis]));
        step *= voxel(axis);
      }
    }
  }
}

}  // namespace gridkeel::io

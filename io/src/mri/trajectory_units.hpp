#pragma once

// What a trajectory's range says about its units.

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "gridkeel/io/mri.hpp"

namespace gridkeel::io {

/// The range of each column of a list of coordinates.
struct Extent {
  Index samples = 0;
  int columns = 0;
  std::array<double, 3> lowest{}, highest{};
  std::array<bool, 3> whole{true, true, true};

  /// max |k|, along one axis and along any.
  double reach(int axis) const;
  double reach() const;
  bool all_whole() const;
  bool varies(int axis) const { return lowest[axis] != highest[axis]; }
};

/// Refuses, naming `what`, a coordinate that is not finite.
Extent measure_extent(const double* coordinates, Index samples, int columns, std::string_view what);

struct UnitsGuess {
  TrajectoryUnits units;
  /// The range would suit another unit as well, or suits none.
  bool doubtful = false;
};

UnitsGuess guess_units(const Extent& extent, const std::optional<GridShape>& matrix);

/// The coordinate at the edge of k-space along an axis of `size` voxels.
double edge_of_kspace(TrajectoryUnits units, Index size);

std::string describe_units(TrajectoryUnits units);

/// Reads a `units` attribute; nothing if it names none that is known.
std::optional<TrajectoryUnits> parse_units(std::string_view text);

/// Adds a warning if a trajectory in cycles reaches clearly beyond the matrix.
void warn_of_wrapping(const Extent& cycles, const GridShape& matrix, ScanFile& file);

}  // namespace gridkeel::io

#pragma once

// Pictures of real fields, for people.

#include <array>
#include <filesystem>

#include "gridkeel/core/grid_shape.hpp"
#include "gridkeel/core/host_array.hpp"
#include "gridkeel/io/output.hpp"

namespace gridkeel::io {

struct Field {
  GridShape shape;
  /// With x fastest.
  HostArray<double> values;
  /// A cell's sides, x first.
  std::array<double, 3> spacing{1, 1, 1};
};

/// What a picture's colours mean.
struct ColourScale {
  /// The values at its two ends.
  double low = 0, high = 0;
  /// Blue through white at zero to red, where both signs show. Otherwise violet through green to yellow.
  bool diverging = false;
};

/// Writes a PNG of a plane, or of a volume's central x-y, x-z and y-z planes side by side, in true
/// proportions and with the first row on top. A small field is enlarged, and a large one averaged down to
/// 4096 pixels. The colours span the planes shown; a value that is not finite is black.
ColourScale write_picture(const std::filesystem::path& path, const Field& field);

}  // namespace gridkeel::io

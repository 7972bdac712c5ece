#pragma once

#include <array>
#include <optional>
#include <vector>

#include "gridkeel/signal/mri/scan.hpp"

namespace gridkeel::mri {

/// A box of k-space nodes around the centre.
struct NodeBox {
  std::array<Index, 3> first{};  ///< The k of its first node.
  GridShape shape;
};

/// The samples that maps are estimated from, and the part of k-space that they fill.
struct CalibrationRegion {
  std::vector<Samples> sources;
  NodeBox box;
  bool cartesian = false;
  /// The samples leave gaps in the box, which a fit has to bridge.
  bool sparse = false;
};

/// Which slice a frame belongs to. The frames of one slice see the same coils.
Index slice_of(const Scan& scan, Index frame);

/// The first of these that fills a box of a good size, else the one that fills the largest: the frame's
/// calibration samples, all its samples, then the same pooled over its slice. Nothing if none will do.
std::optional<CalibrationRegion> find_calibration_region(const Scan& scan, Index frame);

}  // namespace gridkeel::mri

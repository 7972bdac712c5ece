#pragma once

#include <map>

#include "mri/espirit/coverage.hpp"

namespace gridkeel::mri {

/// The samples that maps are estimated from, and the part of k-space that they fill.
struct CalibrationRegion {
  std::vector<CalibrationSource> sources;
  NodeBox box;
  bool cartesian = false;
  /// The samples leave gaps in the box, which a fit has to bridge.
  bool sparse = false;
  /// The samples come from several frames.
  bool pooled = false;
  /// The strongest sample lies nearer to the edge of k-space than to its centre.
  bool far_from_centre = false;
};

/// Names a frame's slice: the first frame that differs from it only along axes that show the same coils.
Index slice_of(const Scan& scan, Index frame);

class CalibrationFinder {
 public:
  explicit CalibrationFinder(const Scan& scan) : scan_(scan) {}

  /// From the frame's own samples if they fill a large enough box, else from those of all frames that differ
  /// from it only in time. Nothing if neither will do.
  std::optional<CalibrationRegion> find(Index frame);

 private:
  std::optional<CalibrationRegion> find_among(const std::vector<Index>& frames) const;
  const std::optional<CalibrationRegion>& find_pooled(Index frame);

  const Scan& scan_;
  std::map<Index, std::optional<CalibrationRegion>> pooled_;  ///< By the first frame of the series.
};

}  // namespace gridkeel::mri

#pragma once

// What the files in fixtures/ hold. Neither those files nor these values may change: they stand for files
// that users have stored.

#include "files.hpp"
#include "gridkeel/signal/mri/scan.hpp"

namespace gridkeel::testing {

inline mri::Geometry example_geometry() {
  return {.field_of_view_mm = {{240, 90, 5}},
          .affine = {{-60, 0, 0, 120, 0, -30, 0, 30, 0, 0, 5, 7, 0, 0, 0, 1}}};
}

/// Uses every part of the layout. The frames share a trajectory, and those of a slice their maps.
inline mri::Scan example_scan() {
  mri::Scan scan{.matrix = {4, 3},
                 .coils = 2,
                 .axes = {{"slice", 2}, {"repetition", 2}},
                 .noise = ramp(10, 900),
                 .crop = GridShape(2, 3),
                 .geometry = example_geometry()};
  // Only its units attribute keeps this from being taken as normalized.
  const HostArray<double> trajectory = Reals{0.5, -0.1, -0.25, 0.3, 0, 0.125};
  const HostArray<float> weights = std::vector<float>{1, 0.5, 2};
  const HostArray<double> centre = Reals{0, 0, -1, 0};
  for (int slice = 0; slice < 2; ++slice) {
    const HostArray<std::complex<float>> maps = ramp(24, 100 * (slice + 1));
    const mri::Samples calibration{centre, ramp(4, 500 + 10 * slice)};
    for (int repetition = 0; repetition < 2; ++repetition) {
      scan.frames.push_back(
          {{trajectory, ramp(6, 1 + 20 * slice + 10 * repetition)}, maps, weights, calibration});
    }
  }
  return scan;
}

inline mri::Images example_images() {
  return {.matrix = {4, 3}, .axes = {{"contrast", 2}}, .values = ramp(24), .geometry = example_geometry()};
}

}  // namespace gridkeel::testing

#pragma once

#include <cstdint>
#include <optional>

#include "gridkeel/core/device.hpp"
#include "gridkeel/signal/mri/scan.hpp"

namespace gridkeel::mri {

enum class Sampling : std::uint8_t {
  radial,     ///< Golden-angle spokes of 2N samples through the centre.
  spiral,     ///< Archimedean arms, of which 16 meet Nyquist's limit; stacked along z in 3-D.
  cartesian,  ///< Whole lines along x: a central block, and the rest spread evenly.
};

struct SimulateOptions {
  GridShape matrix{128, 128};
  Index coils = 8;
  Sampling sampling = Sampling::radial;
  /// Spokes, arms or lines; by default enough for Nyquist's limit.
  std::optional<Index> shots;
  /// The noise that a full Cartesian scan would leave in each voxel, as a standard deviation. The phantom's
  /// brightest part is 1.
  double noise = 0;
  std::uint64_t seed = 0;
};

struct Simulation {
  /// One frame, with its maps. They are smooth, and their root sum of squares is 1.
  Scan scan;
  /// [z, y, x]: the phantom's mean over each voxel.
  HostArray<float> true_image;
};

/// A scan of the Shepp-Logan phantom from its analytic Fourier transform, so no grid enters the samples.
Simulation simulate(const Device& device, const SimulateOptions& options = {});

}  // namespace gridkeel::mri

#pragma once

#include <string>
#include <vector>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/reference/types.hpp"
#include "gridkeel/signal/mri/simulate.hpp"
#include "gridkeel/signal/nufft.hpp"

namespace gridkeel::bench {

/// A golden-angle radial scan.
struct ScanSize {
  std::string name;
  GridShape matrix;
  Index coils, spokes;
};

/// The two round scans, and an awkward neighbour of each.
const std::vector<ScanSize>& scan_sizes();

/// Simulated once, and kept.
const mri::Simulation& simulated(const Device& device, const ScanSize& size);

reference::Sizes sizes_of(const GridShape& shape);

/// The exact sums are too slow for a whole scan. This stands in for them: a NUFFT in double to 1e-8, which is
/// held to the reference at a few places when it is made.
class Oracle {
 public:
  Oracle(const Device& device, const GridShape& matrix, const HostArray<double>& trajectory);

  reference::Vector forward(const reference::Vector& image) const;
  reference::Vector adjoint(const reference::Vector& samples) const;
  /// F^H F image.
  reference::Vector normal(const reference::Vector& image) const;

 private:
  signal::Nufft<double> nufft_;
};

/// Made once for each scan, and kept.
const Oracle& oracle(const Device& device, const ScanSize& size);

}  // namespace gridkeel::bench

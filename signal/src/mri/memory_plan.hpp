#pragma once

#include <algorithm>

#include "gridkeel/core/device.hpp"

namespace gridkeel::mri {

/// How a reconstruction spends the device's memory. The result does not depend on it.
struct MemoryPlan {
  /// One coil at a time, with the maps kept on the host and no plan kept between frames.
  bool coil_by_coil = false;

  /// How many of `items` to work on at once: what fits in `useful_bytes` and in a third of the memory left,
  /// evened out over the passes.
  Index batch(const Device& device, Index items, Index bytes_each, Index useful_bytes) const {
    if (coil_by_coil) return 1;
    const Index most =
        std::clamp<Index>(std::min(useful_bytes, device.available_memory() / 3) / bytes_each, 1, items);
    return detail::ceil_div(items, detail::ceil_div(items, most));
  }
};

}  // namespace gridkeel::mri

#pragma once

#include <cstdint>

#include "gridkeel/core/buffer.hpp"

namespace gridkeel::solvers {

/// Lists the variables that have some property, in an order that is the same on every run.
class Selection {
 public:
  /// A thread looks at `depth` variables, `lanes` apart, so that a warp reads whole cache lines.
  static constexpr Index lanes = 32;
  static constexpr Index depth = 32;

  Selection(const Device& device, Index variables)
      : device_(device),
        chosen_(device, variables),
        offsets_(device, detail::ceil_div(variables, lanes * depth) * lanes + 1) {}

  /// Waits, and the list lasts until the next call. Defined in selection.cuh.
  template <class Predicate>
  Span<std::uint32_t> where(const Predicate& predicate);

 private:
  Device device_;
  Buffer<std::uint32_t> chosen_;
  Buffer<Index> offsets_;
};

}  // namespace gridkeel::solvers

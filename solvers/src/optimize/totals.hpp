#pragma once

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/detail/execution.hpp"

namespace gridkeel::solvers {

/// Brings reductions to the host through one buffer, so that a loop of them allocates nothing.
class Totals {
 public:
  explicit Totals(const Device& device)
      : device_(device), result_(device, detail::ReductionScratch::max_value_bytes / sizeof(double)) {}

  const Device& device() const { return device_; }

  /// As transform_reduce, and waits. Defined in totals.cuh.
  template <class Value, class Combine, class Transform>
  Value reduce(Index count, Value identity, const Combine& combine, const Transform& transform);

 private:
  Device device_;
  Buffer<double> result_;
};

}  // namespace gridkeel::solvers

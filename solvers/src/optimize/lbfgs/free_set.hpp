#pragma once

#include <vector>

#include "optimize/lbfgs/path.hpp"
#include "optimize/lbfgs/selection.hpp"

namespace gridkeel::solvers {

/// The variables F that the last Cauchy point left off their bounds.
template <class T>
class FreeSet {
 public:
  FreeSet(const Device& device, Selection& selection, Index variables, int most_columns);

  const bool* is_free() const { return is_free_.data(); }

  /// Makes it the variables that still move after `time`. Returns the change in V_F'V_F, or nothing for none,
  /// and reads only the rows of V that enter or leave.
  std::vector<double> update(const Path<T>& path, double time, Span<const T* const> columns);

 private:
  Device device_;
  Selection& selection_;
  Buffer<bool> is_free_;
  Buffer<double> partials_, change_;
};

}  // namespace gridkeel::solvers

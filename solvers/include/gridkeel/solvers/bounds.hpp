#pragma once

#include <limits>

#include "gridkeel/core/buffer.hpp"

namespace gridkeel::solvers {

/// One side of a box: a number for all variables, or an array on the device, not owned, with one for each.
template <class T>
class Bound {
 public:
  Bound(T for_all) : for_all_(for_all) {}
  Bound(Span<const T> for_each) : for_each_(for_each), is_array_(true) {}
  Bound(Span<T> for_each) : Bound(Span<const T>(for_each)) {}
  Bound(const Buffer<T>& for_each) : Bound(for_each.span()) {}
  Bound(const Buffer<T>&&) = delete;

  bool is_array() const { return is_array_; }
  T number() const { return for_all_; }
  Span<const T> array() const { return for_each_; }

 private:
  T for_all_ = 0;
  Span<const T> for_each_;
  bool is_array_ = false;
};

/// lower <= x <= upper. Either may be infinite, and equal bounds fix a variable. Crossed bounds and NaN are
/// refused.
template <class T>
struct Bounds {
  Bound<T> lower = -std::numeric_limits<T>::infinity();
  Bound<T> upper = std::numeric_limits<T>::infinity();
};

}  // namespace gridkeel::solvers

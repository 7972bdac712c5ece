#pragma once

#include <functional>

#include "gridkeel/core/device.hpp"

namespace gridkeel {

/// A function to minimise. It returns f(x), and writes the gradient at x into the second span. Both spans are
/// on the device that it is given, and it may leave the gradient's work in that device's queue. Outside its
/// domain it returns NaN or an infinity.
template <class T>
using Objective = std::function<double(const Device& device, Span<const T> x, Span<T> gradient)>;

}  // namespace gridkeel

#pragma once

#include "gridkeel/core/device.hpp"
#include "gridkeel/core/grid_shape.hpp"

namespace gridkeel::signal {

/// How many points there are. Throws InvalidArgument unless they lie in the device's memory and each has a
/// finite coordinate for every axis of `shape`.
template <class Coordinate>
Index count_points(const Device& device, const GridShape& shape, Span<const Coordinate> points);

}  // namespace gridkeel::signal

#pragma once

// Sums over coils. Each takes the arrays of a few coils, [coil, voxel], and adds to one image.

#include "gridkeel/core/device.hpp"
#include "mri/value.hpp"

namespace gridkeel::mri {

/// sum += conj(a) b.
void add_products(const Device& device, Span<const Value> a, Span<const Value> b, Span<Value> sum);
/// power += |a|^2, in double so that no square leaves the range.
void add_power(const Device& device, Span<const Value> a, Span<double> power);

/// image /= power, or 0 where there is none.
void divide_by_power(const Device& device, Span<const double> power, Span<Value> image);
/// image = sqrt(power).
void root_of_power(const Device& device, Span<const double> power, Span<Value> image);

}  // namespace gridkeel::mri

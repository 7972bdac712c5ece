#pragma once

// Distances between two sized ranges of real or std::complex numbers, of either precision.

#include <complex>
#include <iterator>

#include "gridkeel/reference/types.hpp"

namespace gridkeel::reference {

/// A copy in complex double precision.
template <class Range>
Vector to_vector(const Range& values) {
  Vector result;
  result.reserve(std::size(values));
  for (const auto& value : values) result.emplace_back(std::real(value), std::imag(value));
  return result;
}

/// |actual - expected| / |expected| in the L2 norm, at any scale. It is NaN if either holds a NaN, 0 for two
/// zero vectors, and infinite if only `expected` is zero. Unequal sizes throw.
double relative_error(const Vector& actual, const Vector& expected);

template <class Actual, class Expected>
double relative_error(const Actual& actual, const Expected& expected) {
  return relative_error(to_vector(actual), to_vector(expected));
}

/// The relative error of s |actual| against |expected|, for the real s that makes it least.
double magnitude_error_up_to_scale(const Vector& actual, const Vector& expected);

template <class Actual, class Expected>
double magnitude_error_up_to_scale(const Actual& actual, const Expected& expected) {
  return magnitude_error_up_to_scale(to_vector(actual), to_vector(expected));
}

}  // namespace gridkeel::reference

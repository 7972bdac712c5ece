#pragma once

#include <cstdint>

#include "gridkeel/core/buffer.hpp"

namespace gridkeel::bench {

/// Standard normal real and imaginary parts.
Buffer<Complex<float>> random_values(const Device& device, Index count, std::uint64_t seed);

/// Standard normal, in float or double.
template <class T>
Buffer<T> random_reals(const Device& device, Index count, std::uint64_t seed = 11);

}  // namespace gridkeel::bench

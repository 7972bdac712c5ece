#pragma once

#include <cstdint>

#include "gridkeel/core/buffer.hpp"

namespace gridkeel::bench {

/// Standard normal real and imaginary parts.
Buffer<Complex<float>> random_values(const Device& device, Index count, std::uint64_t seed);

}  // namespace gridkeel::bench

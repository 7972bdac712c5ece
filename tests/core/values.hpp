#pragma once

// Host arrays for the core's tests.

#include <array>
#include <complex>
#include <cstdint>
#include <numeric>
#include <random>
#include <type_traits>
#include <vector>

#include "gridkeel/core/random.hpp"

namespace gridkeel::testing {

/// 1, 2, ..., count.
inline std::vector<Index> counting(Index count) {
  std::vector<Index> values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

/// Seeded values: any 32 bits for integers, and parts in (-1, 1) for real and complex numbers.
template <class T>
std::vector<T> random_values(Index count, unsigned seed) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<RealOf<std::conditional_t<std::is_integral_v<T>, double, T>>> part(-1, 1);
  std::vector<T> values(count);
  for (T& value : values) {
    if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(static_cast<std::int32_t>(engine()));
    } else if constexpr (std::is_floating_point_v<T>) {
      value = part(engine);
    } else {
      value = T{part(engine), part(engine)};
    }
  }
  return values;
}

/// The index of the first difference, or -1. Catch2 would print both arrays whole.
template <class T>
Index first_difference(const std::vector<T>& a, const std::vector<T>& b) {
  for (std::size_t i = 0; i < a.size() || i < b.size(); ++i) {
    if (i == a.size() || i == b.size() || a[i] != b[i]) return static_cast<Index>(i);
  }
  return -1;
}

using Words = std::array<std::uint32_t, 4>;

inline Words words_of(const RandomBits& bits) { return std::to_array(bits.word); }

}  // namespace gridkeel::testing

#pragma once

// Floating-point numbers of 16 and 8 bits, for storage. Their bits are those of CUDA's and PyTorch's types.

#include <cstdint>
#include <cstring>

#include "gridkeel/core/types.hpp"

namespace gridkeel {
namespace detail {

GK_HD inline std::uint32_t float_bits(float value) {
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

GK_HD inline float float_from_bits(std::uint32_t bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/// A sign, an exponent and a fraction, as in IEEE 754. Without infinities, the last exponent holds numbers
/// too, and NaN has every bit set.
template <int ExponentBits, int FractionBits, bool HasInfinity>
struct FloatFormat {
  static constexpr int sign_bit = ExponentBits + FractionBits;
  static constexpr bool saturates = sign_bit < 8;
  static constexpr int dropped_bits = 23 - FractionBits;
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr std::uint32_t nan = (1U << sign_bit) - 1;
  static constexpr std::uint32_t largest = (HasInfinity ? nan >> FractionBits << FractionBits : nan) - 1;
  /// What float's exponent field exceeds this format's by.
  static constexpr std::uint32_t rebias = std::uint32_t{127 - bias} << 23;
  /// The bits of the float whose last place is worth this format's smallest number.
  static constexpr std::uint32_t subnormal_grid = rebias + (std::uint32_t{dropped_bits + 1} << 23);
  static constexpr std::uint32_t float_infinity = 0x7f800000;

  GK_HD static std::uint32_t encode(float value) {
    const std::uint32_t sign = float_bits(value) >> 31 << sign_bit;
    const std::uint32_t size = float_bits(value) & 0x7fffffff;
    if (size > float_infinity) return sign | nan;
    if (rebias != 0 && size < rebias + (1U << 23)) {
      return sign | (float_bits(float_from_bits(size) + float_from_bits(subnormal_grid)) - subnormal_grid);
    }
    const std::uint32_t half_to_even = (1U << (dropped_bits - 1)) - 1 + (size >> dropped_bits & 1);
    return sign | smaller((size - rebias + half_to_even) >> dropped_bits, saturates ? largest : largest + 1);
  }

  GK_HD static float decode(std::uint32_t bits) {
    if (rebias == 0) return float_from_bits(bits << dropped_bits);
    const std::uint32_t size = bits & nan;
    std::uint32_t wide = (size << dropped_bits) + rebias;
    if (size >> FractionBits == 0) {
      wide = float_bits(float_from_bits(subnormal_grid + size) - float_from_bits(subnormal_grid));
    }
    if (size > largest) wide = float_infinity | (HasInfinity && size == largest + 1 ? 0 : 1U << 22);
    return float_from_bits(bits >> sign_bit << 31 | wide);
  }
};

template <class Bits, int ExponentBits, int FractionBits, bool HasInfinity = true>
struct ShortFloat {
  Bits bits;

  ShortFloat() = default;
  GK_HD explicit ShortFloat(float value) {
#ifdef __CUDA_ARCH__
    if constexpr (is_half) {
      asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
      return;
    }
#endif
#if __CUDA_ARCH__ >= 800
    if constexpr (ExponentBits == 8) {
      asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
      return;
    }
#endif
#if __CUDA_ARCH__ >= 900
    if constexpr (sizeof(Bits) == 1) {
      std::uint16_t pair = 0;
      if constexpr (ExponentBits == 4)
        asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(value));
      if constexpr (ExponentBits == 5)
        asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(value));
      bits = static_cast<Bits>(pair);
      return;
    }
#endif
    bits = static_cast<Bits>(Format::encode(value));
  }

  GK_HD operator float() const {
#ifdef __CUDA_ARCH__
    if constexpr (is_half) {
      float value = 0;
      asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
      return value;
    }
#endif
#if __CUDA_ARCH__ >= 900
    if constexpr (sizeof(Bits) == 1) {
      std::uint32_t halves = std::uint32_t{bits} << 8;
      if constexpr (ExponentBits == 4)
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(std::uint16_t{bits}));
      float value = 0;
      asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<std::uint16_t>(halves)));
      return value;
    }
#endif
    return Format::decode(bits);
  }

 private:
  using Format = FloatFormat<ExponentBits, FractionBits, HasInfinity>;
  static constexpr bool is_half = FractionBits == 10;
};

}  // namespace detail

// Each is made from a float, rounded to the nearest and ties to even, and converts to one exactly. Its `bits`
// can be read and set.

/// IEEE binary16: 11 significant bits, up to 65504.
using Half = detail::ShortFloat<std::uint16_t, 5, 10>;
/// 8 significant bits, and float's range.
using BFloat16 = detail::ShortFloat<std::uint16_t, 8, 7>;
/// 4 significant bits, up to 448. Larger values, and infinity, become that.
using Float8E4M3 = detail::ShortFloat<std::uint8_t, 4, 3, false>;
/// 3 significant bits, up to 57344. Larger values, and infinity, become that.
using Float8E5M2 = detail::ShortFloat<std::uint8_t, 5, 2>;

}  // namespace gridkeel

#pragma once

#include <cmath>

#include "gridkeel/core/short_floats.hpp"
#include "tensor/code_size.hpp"

namespace gridkeel::ml {

/// The most that one load or store moves.
constexpr int wide_bytes = 16;

/// Two values, rounded to Half or BFloat16, in one word.
template <class T>
GK_HD unsigned pack_pair(float low, float high) {
#if __CUDA_ARCH__ >= 800
  unsigned pair = 0;
  if constexpr (std::is_same_v<T, Half>) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
  return pair;
#else
  return T(low).bits | unsigned{T(high).bits} << 16;
#endif
}

#ifdef __CUDA_ARCH__
// The compiler would split a plain store into words.
__device__ inline void store_at_once(uint4* to, const uint4& words) {
  asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)), "r"(words.x),
               "r"(words.y), "r"(words.z), "r"(words.w)
               : "memory");
}
__device__ inline void store_at_once(uint2* to, const uint2& words) {
  asm volatile("st.global.v2.u32 [%0], {%1, %2};" ::"l"(__cvta_generic_to_global(to)), "r"(words.x),
               "r"(words.y)
               : "memory");
}
template <class Word>
__device__ void store_at_once(Word* to, const Word& word) {
  *to = word;
}
#endif

/// The nearest T, ties to even. An int8 saturates, and has 0 for NaN.
template <class T>
GK_HD T narrow(float value) {
  if constexpr (std::is_same_v<T, std::int8_t>) {
#ifdef __CUDA_ARCH__
    int whole = 0;
    asm("cvt.rni.sat.s8.f32 %0, %1;" : "=r"(whole) : "f"(value));
    return static_cast<T>(whole);
#else
    return static_cast<T>(std::isnan(value) ? 0
                                            : std::nearbyint(std::fmin(std::fmax(value, -128.0F), 127.0F)));
#endif
  } else {
    return T(value);
  }
}

/// Neighbouring elements that move at once, so their address is a multiple of this type's alignment. Short
/// ones are kept in words, which the compiler would otherwise split.
template <class T, int Count = wide_bytes / sizeof(T)>
struct alignas(detail::smaller<std::size_t>(Count * sizeof(T), wide_bytes)) Wide {
  static constexpr int count = Count;
  static constexpr int bytes = Count * sizeof(T);
  using Word = std::conditional_t<(sizeof(T) >= 4 || bytes < 4), T, unsigned>;
#ifdef __CUDA_ARCH__
  using Whole = std::conditional_t<
      bytes >= wide_bytes, uint4,
      std::conditional_t<bytes == 8, uint2,
                         std::conditional_t<bytes == 4, unsigned,
                                            std::conditional_t<bytes == 2, std::uint16_t, std::uint8_t>>>>;
  static constexpr int wholes = (bytes + wide_bytes - 1) / wide_bytes;
#endif
  Word words[bytes / sizeof(Word)];

  GK_HD static Wide load(const T* from) {
    Wide wide;
#ifdef __CUDA_ARCH__
    Whole whole[wholes];
#pragma unroll
    for (int i = 0; i < wholes; ++i) whole[i] = reinterpret_cast<const Whole*>(from)[i];
    memcpy(&wide, whole, bytes);
#else
    memcpy(&wide, from, bytes);
#endif
    return wide;
  }

  /// On a GPU, to global memory.
  GK_HD void store(T* to) const {
#ifdef __CUDA_ARCH__
    Whole whole[wholes];
    memcpy(whole, this, bytes);
#pragma unroll
    for (int i = 0; i < wholes; ++i) store_at_once(reinterpret_cast<Whole*>(to) + i, whole[i]);
#else
    memcpy(static_cast<void*>(to), this, bytes);
#endif
  }

  /// Those in [begin, end) of the elements that lie `stride` apart, and zeros for the rest.
  GK_HD static Wide gather(const T* from, Index stride, Index end, int begin = 0) {
    T values[Count] = {};
    GK_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (i >= begin && i < end) values[i] = from[i * stride];
    }
    Wide wide;
    memcpy(&wide, values, bytes);
    return wide;
  }

  GK_HD static Wide round(const float* values) {
    Wide wide;
    GK_UNROLL
    for (int i = 0; i < Count; ++i) {
      if constexpr (sizeof(T) == 2 && Count > 1) {
        if (i % 2 == 0) wide.words[i / 2] = pack_pair<T>(values[i], values[i + 1]);
      } else {
        const T value = narrow<T>(values[i]);
        memcpy(reinterpret_cast<char*>(&wide) + i * sizeof(T), &value, sizeof(T));
      }
    }
    return wide;
  }

  GK_HD T element(int i) const {
    T value;
    memcpy(&value, reinterpret_cast<const char*>(this) + i * sizeof(T), sizeof(T));
    return value;
  }

  /// In float, or in double.
  GK_HD auto operator[](int i) const {
    if constexpr (std::is_same_v<T, BFloat16> && Count > 1) {
      return detail::float_from_bits(i % 2 == 0 ? words[i / 2] << 16 : words[i / 2] & 0xffff0000);
    } else {
      return static_cast<std::conditional_t<sizeof(T) == 8, double, float>>(element(i));
    }
  }
};

}  // namespace gridkeel::ml

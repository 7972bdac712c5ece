#pragma once

// Runs of 16 bytes at any element's address. A GPU has no instruction for those, so they are cut from aligned
// ones, or into them.

#include <cstdint>

#include "tensor/wide.hpp"

namespace gridkeel::ml {

#ifdef __CUDA_ARCH__
/// The run that starts so many bytes, under 16, into two neighbours.
template <class T>
__device__ Wide<T> cut_from(const Wide<T>& first, const Wide<T>& second, unsigned bytes) {
  unsigned words[8];
  memcpy(words, &first, wide_bytes);
  memcpy(words + 4, &second, wide_bytes);
#pragma unroll
  for (int i = 0; i < 6; ++i) words[i] = (bytes & 8) != 0 ? words[i + 2] : words[i];
#pragma unroll
  for (int i = 0; i < 5; ++i) words[i] = (bytes & 4) != 0 ? words[i + 1] : words[i];
#pragma unroll
  for (int i = 0; i < 4; ++i) words[i] = __funnelshift_r(words[i], words[i + 1], 8 * bytes);
  Wide<T> run;
  memcpy(&run, words, wide_bytes);
  return run;
}
#endif

/// It may read up to a run's length on each side.
template <class T>
GK_HD Wide<T> load_misaligned(const T* from) {
#ifdef __CUDA_ARCH__
  const auto shift = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(from) % wide_bytes);
  const T* aligned = from - shift / sizeof(T);
  return cut_from(Wide<T>::load(aligned), Wide<T>::load(aligned + Wide<T>::count), shift);
#else
  return Wide<T>::load(from);
#endif
}

/// A lane whose run follows that of the lane before stores that one's tail with its own head. What is left
/// goes an element at a time.
template <class T>
GK_HD void store_misaligned(T* to, const Wide<T>& run) {
#ifdef __CUDA_ARCH__
  unsigned own = 0;
  asm("mov.u32 %0, %%lanemask_eq;" : "=r"(own));
  const unsigned present = __activemask();
  const auto address = reinterpret_cast<std::uintptr_t>(to);
  const auto shift = static_cast<unsigned>(address % wide_bytes), head = wide_bytes - shift;
  const bool joins =
      __shfl_up_sync(present, address, 1) + wide_bytes == address && (present & own >> 1) != 0 && shift != 0;
  const bool is_joined = (__ballot_sync(present, joins) & own << 1) != 0;
  Wide<T> before;
#pragma unroll
  for (int i = 0; i < 4; ++i) before.words[i] = __shfl_up_sync(present, run.words[i], 1);
  if (joins) cut_from(before, run, head).store(to - shift / sizeof(T));
#pragma unroll
  for (int i = 0; i < Wide<T>::count; ++i) {
    if (!(i * sizeof(T) < head ? joins : is_joined)) to[i] = run.element(i);
  }
#else
  run.store(to);
#endif
}

}  // namespace gridkeel::ml

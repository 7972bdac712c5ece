#pragma once

// Hints that keep kernels, and the time to compile them, small.

#define GK_NO_INLINE __attribute__((noinline))

// A long item gains nothing from a copy in each of for_each()'s loops on the CPU.
#ifdef __CUDA_ARCH__
#define GK_NO_UNROLL _Pragma("unroll 1")
#define GK_LONG_ITEM GK_HD
#else
#define GK_NO_UNROLL
#define GK_LONG_ITEM GK_NO_INLINE GK_HD
#endif

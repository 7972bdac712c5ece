#pragma once

// Reductions in an order that depends on the count and the back end alone, so every run gives the same bits.

#include <cstring>
#include <type_traits>
#include <vector>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/launch.cuh"

namespace gridkeel {

struct Plus {
  template <class T>
  GK_HD T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

/// The larger of two numbers; NaN if either is.
struct Maximum {
  template <class T>
  GK_HD T operator()(const T& a, const T& b) const {
    return (a < b || b != b) ? b : a;  // NOLINT(misc-redundant-expression): only NaN differs from itself
  }
};

namespace detail {

template <class T>
struct StoreResult {
  T* result;
  GK_HD void operator()(const T& total) const { *result = total; }
};

template <class T, class Combine, class Transform, class Finish>
void reduce_on_cpu(const Device& device, Index count, const T& identity, const Combine& combine,
                   const Transform& transform, const Finish& finish) {
  constexpr Index items_per_partial = 4096;
  struct Partial {
    T value;
  };
  std::vector<Partial> partials(static_cast<std::size_t>(ceil_div(count, items_per_partial)), {identity});
  const bool reverse = runs_in_reverse(device);
  const DeviceScope scope(device);
  for_each_range(device, count, items_per_partial, [&](Index begin, Index end) {
    const Transform local = transform;
    T total = identity;
    visit_range(begin, end, reverse, [&](Index i) { total = combine(total, static_cast<T>(local(i))); });
    partials[static_cast<std::size_t>(begin / items_per_partial)].value = total;
  });
  T total = identity;
  for (const Partial& partial : partials) total = combine(total, partial.value);
  finish(total);
}

#ifdef __CUDACC__
/// A value as the 32-bit words that shuffles and uncached loads move.
template <class T>
struct Words {
  static constexpr int count = (sizeof(T) + sizeof(unsigned) - 1) / sizeof(unsigned);
  unsigned word[count];

  __device__ static Words of(const T& value) {
    Words words{};
    memcpy(&words, &value, sizeof(T));
    return words;
  }
  __device__ void copy_to(T& value) const { memcpy(&value, this, sizeof(T)); }
};

/// The total over a block, valid in thread 0.
template <class T, class Combine>
__device__ T reduce_block(T value, const Combine& combine) {
  constexpr int warp_threads = 32;
  __shared__ Words<T> warp_totals[block_threads / warp_threads];
  T other = value;
  for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
    auto words = Words<T>::of(value);
    for (unsigned& word : words.word) word = __shfl_down_sync(~0U, word, distance);
    words.copy_to(other);
    value = combine(value, other);
  }
  if (threadIdx.x % warp_threads == 0) warp_totals[threadIdx.x / warp_threads] = Words<T>::of(value);
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < block_threads / warp_threads; ++warp) {
      warp_totals[warp].copy_to(other);
      value = combine(value, other);
    }
  }
  return value;
}

/// Calls finish() once with the total over every thread of a launch. Each block leaves a partial result, and
/// whichever finishes last combines them in block order.
template <class T, class Combine, class Finish>
__device__ void reduce_grid(T total, const T& identity, const Combine& combine, const Finish& finish,
                            ReductionScratch* scratch) {
  total = reduce_block(total, combine);

  bool finished_last = false;
  if (threadIdx.x == 0) {
    const auto words = Words<T>::of(total);
    for (int w = 0; w < Words<T>::count; ++w) scratch->partials[blockIdx.x][w] = words.word[w];
    __threadfence();
    finished_last = atomicInc(&scratch->finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  if (__syncthreads_or(finished_last) == 0) return;

  total = identity;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += block_threads) {
    Words<T> words;
    for (int w = 0; w < Words<T>::count; ++w) words.word[w] = __ldcg(&scratch->partials[block][w]);
    T partial = identity;
    words.copy_to(partial);
    total = combine(total, partial);
  }
  total = reduce_block(total, combine);
  if (threadIdx.x == 0) finish(total);
}

template <class T, class Combine, class Transform, class Finish>
__global__ void __launch_bounds__(block_threads)
    reduce_items(Index count, T identity, Combine combine, const GK_GRID_CONSTANT Transform transform,
                 Finish finish, ReductionScratch* scratch) {
  T total = identity;
  const Index stride = Index{gridDim.x} * block_threads;
  for (Index i = Index{blockIdx.x} * block_threads + threadIdx.x; i < count; i += stride) {
    total = combine(total, static_cast<T>(transform(i)));
  }
  reduce_grid(total, identity, combine, finish, scratch);
}
#endif

}  // namespace detail

inline namespace GK_COMPILER_NAMESPACE {

/// Enqueues the reduction of transform(i) over [0, count), then finish(total) once, on the device. `combine`
/// is associative and commutative. `transform` runs once for each item, so it may also write.
template <class T, class Combine, class Transform, class Finish>
void transform_reduce(const Device& device, Index count, T identity, const Combine& combine,
                      const Transform& transform, const Finish& finish) {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= detail::ReductionScratch::max_value_bytes);
  count = detail::larger<Index>(count, 0);
  if (device.backend() == Backend::cpu) {
    detail::reduce_on_cpu(device, count, identity, combine, transform, finish);
    return;
  }
#ifdef __CUDACC__
  detail::require_host_callable<Transform>();
  detail::require_host_callable<Combine>();
  detail::require_host_callable<Finish>();
  (void)detail::require_device_callable<Transform, Index>;
  (void)detail::require_device_callable<Combine, T, T>;
  (void)detail::require_device_callable<Finish, T>;
  const detail::DeviceScope scope(device);
  const auto blocks = static_cast<unsigned>(
      detail::smaller<Index>(detail::ceil_div(detail::larger<Index>(count, 1), detail::block_threads),
                             detail::ReductionScratch::max_blocks));
  detail::reduce_items<<<blocks, detail::block_threads, 0, device.stream()>>>(
      count, identity, combine, transform, finish, detail::reduction_scratch(device));
  detail::check_launch();
#else
  detail::refuse_host_only_kernel(device);
#endif
}

/// The same, waiting for the total and returning it.
template <class T, class Combine, class Transform>
T transform_reduce(const Device& device, Index count, T identity, const Combine& combine,
                   const Transform& transform) {
  Buffer<T> result(device, 1);
  transform_reduce(device, count, identity, combine, transform, detail::StoreResult<T>{result.data()});
  return download(result).front();
}

}  // namespace GK_COMPILER_NAMESPACE
}  // namespace gridkeel

// A block folds a few elements' partial results: each thread a slice of them, and then the threads in pairs.
// Where an element has more than one block can take, each block leaves a result for one more launch.

#include <bit>

#include "elementwise/partials.hpp"
#include "gridkeel/core/detail/cuda.cuh"
#include "gridkeel/core/detail/execution.hpp"

namespace gridkeel::ml {
namespace {

constexpr int block_threads = 512, batch = 16, most_thread_parts = 2 * batch;

/// An output's share of a launch.
struct Task {
  Partials partials;
  /// An element has so many threads in each of so many blocks.
  unsigned slices, groups;
  unsigned end_block;
  /// [element, group], if there are several groups.
  float* leftovers;
};

struct Job {
  Task tasks[most_folded_outputs];
  float factor;
};

template <class Fold>
__device__ float fold_slice(const float* first, Index stride, int count) {
  float total = Fold::neutral;
#pragma unroll 1
  for (; count > 0; count -= batch) {
    float values[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i, first += stride) values[i] = i < count ? *first : Fold::neutral;
#pragma unroll
    for (const float value : values) total = Fold::combine(total, value);
  }
  return total;
}

template <class Fold>
__global__ void __launch_bounds__(block_threads) finish_folds(const __grid_constant__ Job job) {
  int number = 0;
  while (blockIdx.x >= job.tasks[number].end_block) ++number;
  const Task& task = job.tasks[number];
  const Partials& partials = task.partials;
  const unsigned block = task.end_block - 1 - blockIdx.x, group = block % task.groups;

  // Neighbouring threads read neighbouring values.
  const unsigned slices = task.slices, width = block_threads / slices;
  const unsigned slice_step = partials.has_parts_last ? 1 : width, slice = threadIdx.x / slice_step % slices;
  const Index element = Index{block / task.groups} * width +
                        (partials.has_parts_last ? threadIdx.x / slices : threadIdx.x % width);
  const bool is_inside = element < partials.elements.count;
  const Index group_parts = Index{slices} * most_thread_parts, part = group * group_parts + slice;
  const auto reach = static_cast<int>(is_inside ? detail::smaller(partials.parts - part, group_parts) : 0);

  __shared__ float totals[block_threads];
  float total = fold_slice<Fold>(partials.first_of(element) + part * partials.part_stride(),
                                 slices * partials.part_stride(), (reach + slices - 1) / slices);
  for (unsigned half = slices / 2; half > 0; half /= 2) {
    if (slice >= half && slice < 2 * half) totals[threadIdx.x] = total;
    __syncthreads();
    if (slice < half) total = Fold::combine(total, totals[threadIdx.x + half * slice_step]);
  }
  if (slice != 0 || !is_inside) return;
  if (task.groups == 1) return partials.deliver(element, job.factor * total);
  task.leftovers[element * task.groups + group] = total;
}

unsigned slices_for(const Partials& partials) {
  constexpr std::uint64_t coalescing_threads = 32, few_parts = 8;
  const std::uint64_t elements = partials.elements.count, parts = partials.parts;
  const std::uint64_t width =
      partials.has_parts_last ? 1 : std::min(std::bit_ceil(elements), coalescing_threads);
  return static_cast<unsigned>(std::min(std::bit_ceil(parts / few_parts), block_threads / width));
}

}  // namespace

void finish_folds_on_gpu(const Device& device, std::span<const Partials> all, bool adds, float factor) {
  Job job{.factor = factor};
  PendingFolds rest(device);
  Index blocks = 0;
  Task* task = job.tasks;
  for (const Partials& partials : all) {
    const unsigned slices = slices_for(partials);
    const Index groups = detail::ceil_div(partials.parts, Index{slices} * most_thread_parts);
    blocks += groups * detail::ceil_div(partials.elements.count, block_threads / slices);
    detail::check_block_count(blocks, GridShape(partials.elements.count));
    *task++ = {partials, slices, static_cast<unsigned>(groups), static_cast<unsigned>(blocks),
               groups == 1 ? nullptr : rest.add(partials.output, partials.elements, groups, true)};
  }
  const detail::DeviceScope scope(device);
  const auto kernel = adds ? finish_folds<Adding> : finish_folds<KeepingGreatest>;
  kernel<<<static_cast<unsigned>(blocks), block_threads, 0, device.stream()>>>(job);
  detail::check_launch();
  rest.finish(adds, factor);
}

}  // namespace gridkeel::ml

#pragma once

// Runs a kernel, written once as a functor with a GK_HD call operator, on any device. A file that g++
// compiles can include this too; its kernels then run on the CPU and throw Unavailable on a GPU.

#include "gridkeel/core/detail/execution.hpp"
#include "gridkeel/core/grid_shape.hpp"

// The templates have one body under nvcc and another under g++, and the linker must not mix them.
#ifdef __CUDACC__
#define GK_COMPILER_NAMESPACE with_nvcc
#else
#define GK_COMPILER_NAMESPACE host_only
#endif

// Spares each thread a copy of the functor. CUDA 12 compiles a user's file for sm_52 by default, which lacks
// it.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define GK_GRID_CONSTANT
#else
#define GK_GRID_CONSTANT __grid_constant__
#endif

namespace gridkeel {

struct LaunchOptions {
  /// How many items a CPU thread takes at a time. Lower it when each is a lot of work.
  Index grain = 8192;
};

namespace detail {

inline bool runs_in_reverse(const Device& device) {
  return device.space().kind == MemorySpace::Kind::checked_cpu;
}

template <class Body>
void visit_range(Index begin, Index end, bool reverse, const Body& body) {
  if (reverse) {
    for (Index i = end; i-- > begin;) body(i);
  } else {
    for (Index i = begin; i < end; ++i) body(i);
  }
}

#ifdef __CUDACC__
constexpr int block_threads = 256;
constexpr Index max_grid_blocks = 0x7fffffff;

// Never launched. A functor that lacks __device__ is an error here, where a call through a template's
// host-device code would give an empty kernel.
template <class Kernel, class... Arguments>
__global__ void require_device_callable(Kernel kernel, Arguments... arguments) {
  kernel(arguments...);
}

template <class Kernel>
constexpr void require_host_callable() {
#ifdef __CUDACC_EXTENDED_LAMBDA__
  static_assert(!__nv_is_extended_device_lambda_closure_type(Kernel),
                "a __device__ lambda cannot run on the CPU: make it __host__ __device__, or a named functor");
#endif
}

template <class Kernel>
__global__ void __launch_bounds__(block_threads)
    run_items(Index count, const GK_GRID_CONSTANT Kernel kernel) {
  const Index stride = Index{gridDim.x} * block_threads;
  for (Index i = Index{blockIdx.x} * block_threads + threadIdx.x; i < count; i += stride) kernel(i);
}

template <class Kernel>
__global__ void __launch_bounds__(block_threads)
    run_cells(GridShape shape, unsigned blocks_x, unsigned blocks_y, const GK_GRID_CONSTANT Kernel kernel) {
  const unsigned block_row = blockIdx.x / blocks_x;
  const Index x = Index{blockIdx.x % blocks_x} * blockDim.x + threadIdx.x;
  const Index y = Index{block_row % blocks_y} * blockDim.y + threadIdx.y;
  if (x < shape.x() && y < shape.y()) kernel(x, y, Index{block_row / blocks_y});
}

/// The widest block that wastes at most an eighth of its threads on a row's end.
inline unsigned block_width_for(Index row_length) {
  unsigned width = block_threads;
  while (width > 8 && ceil_div(row_length, width) * width > row_length + row_length / 8) width /= 2;
  return width;
}
#endif

}  // namespace detail

inline namespace GK_COMPILER_NAMESPACE {

/// Enqueues kernel(i) for every i in [0, count), in any order.
template <class Kernel>
void for_each(const Device& device, Index count, const Kernel& kernel, const LaunchOptions& options = {}) {
  if (count <= 0) return;
  if (device.backend() == Backend::cpu) {
    const bool reverse = detail::runs_in_reverse(device);
    detail::for_each_range(device, count, options.grain, [&](Index begin, Index end) {
      const Kernel local = kernel;  // A copy that no store can alias, so that the loop vectorises.
      detail::visit_range(begin, end, reverse, local);
    });
    return;
  }
#ifdef __CUDACC__
  detail::require_host_callable<Kernel>();
  (void)detail::require_device_callable<Kernel, Index>;
  const detail::DeviceScope scope(device);
  const auto blocks = static_cast<unsigned>(
      detail::smaller(detail::ceil_div(count, detail::block_threads), detail::max_grid_blocks));
  detail::run_items<<<blocks, detail::block_threads, 0, device.stream()>>>(count, kernel);
  detail::check_launch();
#else
  detail::refuse_host_only_kernel(device);
#endif
}

/// Enqueues kernel(x, y, z) for every cell of a grid, in any order.
template <class Kernel>
void for_each(const Device& device, const GridShape& shape, const Kernel& kernel,
              const LaunchOptions& options = {}) {
  if (shape.count() == 0) return;
  if (device.backend() == Backend::cpu) {
    const bool reverse = detail::runs_in_reverse(device);
    detail::for_each_range(device, shape.count(), options.grain, [&](Index begin, Index end) {
      const Kernel local = kernel;
      const Index width = shape.x();
      detail::visit_range(begin / width, detail::ceil_div(end, width), reverse, [&](Index row) {
        const Index y = row % shape.y();
        const Index z = row / shape.y();
        detail::visit_range(detail::larger<Index>(begin - row * width, 0),
                            detail::smaller(end - row * width, width), reverse,
                            [&](Index x) { local(x, y, z); });
      });
    });
    return;
  }
#ifdef __CUDACC__
  detail::require_host_callable<Kernel>();
  (void)detail::require_device_callable<Kernel, Index, Index, Index>;
  const detail::DeviceScope scope(device);
  const unsigned width = detail::block_width_for(shape.x());
  const dim3 block(width, detail::block_threads / width);
  const Index blocks_x = detail::ceil_div(shape.x(), block.x);
  const Index blocks_y = detail::ceil_div(shape.y(), block.y);
  const Index blocks = blocks_x * blocks_y * shape.z();
  detail::check_block_count(blocks, shape);
  detail::run_cells<<<static_cast<unsigned>(blocks), block, 0, device.stream()>>>(
      shape, static_cast<unsigned>(blocks_x), static_cast<unsigned>(blocks_y), kernel);
  detail::check_launch();
#else
  detail::refuse_host_only_kernel(device);
#endif
}

}  // namespace GK_COMPILER_NAMESPACE
}  // namespace gridkeel

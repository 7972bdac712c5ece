// A matrix times a vector, which reads the matrix once in 16-byte loads along its faster axis. Where the rows
// are too few to fill the GPU the terms are cut into parts, whose sums are then added in order.

#include <algorithm>

#include "cuda/gemm/kernels.hpp"
#include "cuda/gemm/operand.hpp"
#include "cuda/sums.cuh"
#include "gridkeel/core/detail/shared_memory.cuh"
#include "tensor/wide.hpp"

namespace gridkeel::ml {
namespace {

constexpr int warps = 8;
constexpr int threads = warps * warp_threads;

struct Job {
  Product product;
  /// A block takes so many rows of a matrix, and blockIdx.y's so many terms.
  Index block_rows, part_terms;
  /// [part, batch, row], or null if there is one part.
  void* partial_sums;
  bool a_is_aligned, x_is_aligned;

  __device__ Index first_term() const { return blockIdx.y * part_terms; }
  __device__ Index end_term() const { return detail::smaller(first_term() + part_terms, product.depth); }

  /// Calls body(batch, first row) for this block's share.
  template <class Body>
  __device__ void for_each_band(const Body& body) const {
    const Index bands = detail::ceil_div(product.rows, block_rows);
    for (Index i = blockIdx.x; i < product.batches * bands; i += gridDim.x)
      body(i / bands, i % bands * block_rows);
  }

  template <class Real>
  __device__ void deliver(Index batch, Index row, Real sum) const {
    if (partial_sums == nullptr) return product.finish(batch, row, 0, sum);
    static_cast<Real*>(partial_sums)[(blockIdx.y * product.batches + batch) * product.rows + row] = sum;
  }
};

/// Adds a warp's share of a . x, with `Loads` loads of `Width` terms in flight in each lane, and returns how
/// many terms that covered.
template <int Loads, int Width, class A, class X>
__device__ Index add_batches(const A* a, const X* x, Index terms, SumOf<A>& sum) {
  constexpr int warp_terms = warp_threads * Width;
  const Index whole = terms / Width * Width;
  for (Index term = Index{lane_index()} * Width; term < whole; term += Index{Loads} * warp_terms) {
    const auto left_over = static_cast<int>(detail::smaller<Index>(whole - term, Index{Loads} * warp_terms));
    Wide<A, Width> left[Loads] = {};
    Wide<X, Width> right[Loads] = {};
#pragma unroll
    for (int load = 0; load < Loads; ++load) {
      const int offset = load * warp_terms;
      if (offset >= left_over) continue;
      left[load] = left[load].load(a + term + offset);
      right[load] = right[load].load(x + term + offset);
    }
#pragma unroll
    for (int i = 0; i < Loads * Width; ++i) sum += left[i / Width][i % Width] * right[i / Width][i % Width];
  }
  return whole;
}

/// A warp takes a row.
template <class A, class X>
__global__ void __launch_bounds__(threads) multiply_along_rows(const __grid_constant__ Job job) {
  constexpr Index width = Wide<A>::count;
  const Product& product = job.product;
  job.for_each_band([&](Index batch, Index first_row) {
    const Index row = first_row + threadIdx.x / warp_threads, end = job.end_term();
    if (row >= product.rows) return;
    const A* a = static_cast<const A*>(product.a.data) + product.a.offset(batch, row, 0);
    const X* x = static_cast<const X*>(product.b.data) + product.b.offset(batch, 0, 0);
    const Index first = job.first_term();
    SumOf<A> sum = 0;
    Index whole_terms = 0;
    if (job.a_is_aligned && job.x_is_aligned)
      whole_terms = add_batches<4, width>(a + first, x + first, end - first, sum);
    else if (product.a.column_stride == 1 && product.b.row_stride == 1)
      whole_terms = add_batches<16, 1>(a + first, x + first, end - first, sum);
#pragma unroll 4
    for (Index term = first + whole_terms + lane_index(); term < end; term += warp_threads)
      sum += SumOf<A>(a[term * product.a.column_stride]) * SumOf<A>(x[term * product.b.row_stride]);
#pragma unroll
    for (int distance = warp_threads / 2; distance > 0; distance /= 2)
      sum += __shfl_xor_sync(whole_warp, sum, distance);
    if (lane_index() == 0) job.deliver(batch, row, sum);
  });
}

/// A lane takes 16 bytes of rows, and the warps take the terms in turn.
template <class A, class X>
__global__ void __launch_bounds__(threads) multiply_down_columns(const __grid_constant__ Job job) {
  constexpr int width = Wide<A>::count;
  __shared__ SumOf<A> warp_sums[warps][width][warp_threads + 1];
  const Product& product = job.product;
  job.for_each_band([&](Index batch, Index first_row) {
    const Index row = first_row + Index{lane_index()} * width, present = product.rows - row;
    const int warp = warp_index();
    const A* a = static_cast<const A*>(product.a.data) + product.a.offset(batch, row, 0);
    const X* x = static_cast<const X*>(product.b.data) + product.b.offset(batch, 0, 0);
    const Index end = present > 0 ? job.end_term() : 0;
    SumOf<A> sums[width] = {};
    const auto add_column = [&](const Wide<A>& left, Index term) {
      const SumOf<A> right = x[term * product.b.row_stride];
#pragma unroll
      for (int i = 0; i < width; ++i) sums[i] += left[i] * right;
    };
    if (job.a_is_aligned && present >= width) {
#pragma unroll 4
      for (Index term = job.first_term() + warp; term < end; term += warps)
        add_column(Wide<A>::load(a + term * product.a.column_stride), term);
    } else {
#pragma unroll 2
      for (Index term = job.first_term() + warp; term < end; term += warps)
        add_column(Wide<A>::gather(a + term * product.a.column_stride, product.a.row_stride, present), term);
    }
#pragma unroll
    for (int i = 0; i < width; ++i) warp_sums[warp][i][lane_index()] = sums[i];
    __syncthreads();
    for (Index i = threadIdx.x; i < detail::smaller(job.block_rows, product.rows - first_row); i += threads) {
      SumOf<A> sum = 0;
      for (const auto& of_warp : warp_sums) sum += of_warp[i % width][i / width];
      job.deliver(batch, first_row + i, sum);
    }
    __syncthreads();
  });
}

template <class A, class X>
void launch(const Device& device, const Product& product) {
  const ConstTensorView a = lines_of_a(device, product);
  const bool along_rows =
      product.rows == 1 || (product.depth > 1 && product.a.column_stride <= product.a.row_stride);
  constexpr Index warp_load = Index{warp_threads} * Wide<A>::count;
  const Index block_rows = along_rows ? warps : warp_load;
  const Index bands = product.batches * detail::ceil_div(product.rows, block_rows);

  // Four blocks on each multiprocessor, if each thread then still has 8 loads.
  const Index wanted_parts =
      detail::ceil_div(Index{4} * detail::gpu_attribute(device, cudaDevAttrMultiProcessorCount), bands);
  const Index least_terms = 8 * (along_rows ? warp_load : warps);
  const Index part_terms = detail::ceil_div(product.depth, wanted_parts * least_terms) * least_terms;
  const Index parts = detail::ceil_div(product.depth, part_terms);
  Buffer<SumOf<A>> partial_sums(device, parts > 1 ? parts * product.size() : 0);

  const Job job{product,
                block_rows,
                part_terms,
                parts > 1 ? partial_sums.data() : nullptr,
                has_aligned_rows(along_rows ? a : a.transposed()),
                has_aligned_rows(lines_of_b(device, product))};
  constexpr Index most_blocks = Index{1} << 30;
  const dim3 blocks(static_cast<unsigned>(std::min(bands, most_blocks)), static_cast<unsigned>(parts));
  detail::launch_with_shared(device, along_rows ? multiply_along_rows<A, X> : multiply_down_columns<A, X>,
                             {blocks, threads, 0}, job);
  if (parts > 1) finish_product(device, product, partial_sums.data(), parts);
}

}  // namespace

void multiply_by_vector(const Device& device, const Product& product) {
  with_float_type(product.a.type, [&]<class A>(A) {
    if constexpr (sizeof(A) == 1) {
      if (product.b.type == ElementType::float8_e4m3) return launch<A, Float8E4M3>(device, product);
      launch<A, Float8E5M2>(device, product);
    } else {
      launch<A, A>(device, product);
    }
  });
}

}  // namespace gridkeel::ml

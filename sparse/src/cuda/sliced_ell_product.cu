// A warp takes a slice, and a lane a row. It asks for several strips' values and offsets before it uses any,
// and for its next slice before it starts on this one, so that few loads wait on one another. A 7-point
// matrix in double moves 74 bytes a row with x and y, where 4-byte indices make it 100.

#include "cuda/warp.cuh"
#include "formats/sliced_ell.hpp"
#include "gridkeel/core/detail/cuda.cuh"
#include "gridkeel/core/reduce.cuh"
#include "instantiate.hpp"

namespace gridkeel::sparse {
namespace {

using detail::block_threads;

constexpr int warps_in_block = block_threads / warp_size;
constexpr int bytes_in_flight = 64;  // for each lane
constexpr int most_vectors = 4;

/// Sets the registers that a thread may have. Narrow values need more warps to keep the memory busy.
template <class T, int Vectors>
constexpr int least_blocks = blocks_that_fit(sizeof(T) * Vectors <= 4 ? 5 : 4, block_threads);

template <class T, int Vectors>
struct RowSums {
  T of[Vectors];
};

/// `offsets` is the slice's own, or nullptr_t for a slice of diagonals.
template <int Vectors, class T, class Offsets>
__device__ RowSums<T, Vectors> multiply_slice(const SlicedEllLayout<T>& matrix, const Slice& slice,
                                              Offsets offsets, const T* x, Index columns) {
  constexpr int batch = detail::smaller<int>(8, bytes_in_flight / sizeof(T)) / (Vectors > 1 ? 2 : 1);
  const int lane = lane_id();
  const Strip* strips = matrix.strips.data() + slice.first_strip;
  const T* values = matrix.values.data() + Index{slice.first_strip} * slice_rows + lane;
  RowSums<T, Vectors> sums{};
  for (int left = slice.strips; left > 0; left -= batch) {
    const Strip own = lane < detail::smaller(left, batch) ? strips[lane] : Strip{};
    T value[batch];
    std::uint32_t offset[batch] = {};
    GK_UNROLL
    for (int j = 0; j < batch; ++j) {
      value[j] = j < left ? stream_in(values + j * slice_rows) : T(0);
      if constexpr (std::is_pointer_v<Offsets>)
        offset[j] = j < left ? stream_in(offsets + j * slice_rows + lane) : 0;
    }
    T factor[batch][Vectors];
    GK_UNROLL
    for (int j = 0; j < batch; ++j) {
      const bool has_entry = (from_lane(own.lanes, j) >> lane & 1) != 0;
      const std::uint32_t column = from_lane(own.base, j) + lane + offset[j];
      GK_UNROLL
      for (int v = 0; v < Vectors; ++v) factor[j][v] = has_entry ? x[v * columns + column] : T(0);
    }
    GK_UNROLL
    for (int j = 0; j < batch; ++j) {
      GK_UNROLL
      for (int v = 0; v < Vectors; ++v) sums.of[v] += value[j] * factor[j][v];
    }
    strips += batch;
    values += batch * slice_rows;
    if constexpr (std::is_pointer_v<Offsets>) offsets += batch * slice_rows;
  }
  return sums;
}

template <class T, int Vectors, bool WithEnergy>
__global__ void __launch_bounds__(block_threads, least_blocks<T, Vectors>)
    multiply_slices(const GK_GRID_CONSTANT SlicedEllLayout<T> matrix,
                    const GK_GRID_CONSTANT Product<T> product, double* energy,
                    detail::ReductionScratch* scratch) {
  const Index rows = product.y.size() / Vectors;
  const Index columns = product.x.size() / Vectors;
  const T* x = product.x.data();
  const auto slices = static_cast<int>(matrix.slices.size());
  const auto stride = static_cast<int>(gridDim.x * warps_in_block);
  auto number = static_cast<int>(blockIdx.x * warps_in_block + threadIdx.x / warp_size);
  double own_energy = 0;
  for (Slice next = number < slices ? matrix.slices[number] : Slice{}; number < slices; number += stride) {
    const Slice slice = next;
    if (number + stride < slices) next = matrix.slices[number + stride];
    const Index first = Index{slice.first_offsets} * slice_rows;
    RowSums<T, Vectors> sums;
    if (slice.offset_bytes == 0) {
      sums = multiply_slice<Vectors>(matrix, slice, nullptr, x, columns);
    } else if (slice.offset_bytes == 2) {
      sums = multiply_slice<Vectors>(matrix, slice, matrix.narrow_offsets.data() + first, x, columns);
    } else {
      sums = multiply_slice<Vectors>(matrix, slice, matrix.wide_offsets.data() + first, x, columns);
    }
    const Index row = Index{number} * slice_rows + lane_id();
    if (row >= rows) continue;
    if constexpr (WithEnergy) own_energy += real(conj(detail::widen(x[row])) * detail::widen(sums.of[0]));
    GK_UNROLL
    for (int v = 0; v < Vectors; ++v) product.store(v * rows + row, sums.of[v]);
  }
  if constexpr (WithEnergy) {
    detail::reduce_grid(own_energy, 0.0, Plus{}, detail::StoreResult<double>{energy}, scratch);
  }
}

template <int Vectors, bool WithEnergy, class T>
void launch(const Device& device, const SlicedEllLayout<T>& matrix, const Product<T>& product,
            double* energy) {
  const auto kernel = multiply_slices<T, Vectors, WithEnergy>;
  const Index wanted = detail::ceil_div(detail::larger<Index>(matrix.slices.size(), 1), warps_in_block);
  const int most =
      detail::smaller(detail::resident_blocks(device, reinterpret_cast<const void*>(kernel), block_threads),
                      detail::ReductionScratch::max_blocks);
  const auto blocks = static_cast<unsigned>(detail::smaller<Index>(wanted, most));
  kernel<<<blocks, block_threads, 0, device.stream()>>>(matrix, product, energy,
                                                        detail::reduction_scratch(device));
  detail::check_launch();
}

}  // namespace

template <class T>
void multiply_sliced_ell_on_gpu(const Device& device, const SlicedEllLayout<T>& layout,
                                const Product<T>& product, double* energy) {
  const detail::DeviceScope scope(device);
  if (energy != nullptr) return launch<1, true>(device, layout, product, energy);
  Index done = 0;
  for (; done + most_vectors <= product.count; done += most_vectors) {
    launch<most_vectors, false>(device, layout, product.part(done, most_vectors), nullptr);
  }
  if (done + 2 <= product.count) {
    launch<2, false>(device, layout, product.part(done, 2), nullptr);
    done += 2;
  }
  if (done < product.count) launch<1, false>(device, layout, product.part(done), nullptr);
}

#define GK_INSTANTIATE(T)                                                                               \
  template void multiply_sliced_ell_on_gpu(const Device&, const SlicedEllLayout<T>&, const Product<T>&, \
                                           double*)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

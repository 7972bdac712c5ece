#pragma once

// The kernels that the core's tests launch, behind plain functions so that nvcc never sees Catch2.

#include <cstdint>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/grid_shape.hpp"
#include "gridkeel/core/random.hpp"
#include "gridkeel/core/view.hpp"

namespace gridkeel::testing {

/// marks[i] += i + 1 for i in [0, count): an item that is missed or run twice shows.
void mark_items(const Device& device, Index count, Span<Index> marks, Index grain = 8192);
/// The same over a grid, where i is the offset of (x, y, z).
void mark_cells(const Device& device, const GridShape& shape, Span<Index> marks, Index grain = 8192);

/// to(y, x) = from(y, x).
void copy_view(const Device& device, View<const Index, 2> from, View<Index, 2> to);

/// A value of several members, whose size is no power of two.
struct Summary {
  Index sum, least, greatest;

  friend bool operator==(const Summary&, const Summary&) = default;
};
Summary summarise(const Device& device, Span<const Index> values);
/// Summed in float, so that the order shows in the bits.
float sum_in_float(const Device& device, Span<const float> values);
float maximum(const Device& device, Span<const float> values);
/// Marks like mark_items inside a reduction, whose finish adds the sum of the marks to total[0].
void mark_and_add_up(const Device& device, Span<Index> marks, Span<Index> total);
/// The sum of the indices in [0, count), which touches no memory.
Index sum_of_indices(const Device& device, Index count);

/// ++steps[0], then proceed[0] = steps[0] < limit; nothing once that was false.
void count_step(const Device& device, int limit, Span<int> steps, Span<int> proceed);

/// bits[item] = philox(seed, first_item + item, step).
void draw_bits(const Device& device, std::uint64_t seed, std::uint64_t first_item, std::uint64_t step,
               Span<RandomBits> bits);
/// values[item] = normal_pair(philox(seed, item)).
void draw_normals(const Device& device, std::uint64_t seed, Span<Complex<double>> values);

#if GRIDKEEL_HAS_CUDA
/// draw_bits by cuRAND, on a GPU.
void draw_bits_with_curand(const Device& device, std::uint64_t seed, std::uint64_t first_item,
                           std::uint64_t step, Span<RandomBits> bits);
#endif

}  // namespace gridkeel::testing

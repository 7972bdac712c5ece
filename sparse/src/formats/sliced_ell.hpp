#pragma once

// Sliced ELL. A slice is 32 rows, one for each lane of a warp, and is stored as strips of 32 values with at
// most one entry of each row. An entry's column is its strip's base + its lane + an offset. Offsets take 4
// bytes, or 2 where they fit, or none at all where each strip can follow one diagonal, as a stencil's do.

#include <cstdint>

#include "formats/product.hpp"
#include "gridkeel/core/device.hpp"

namespace gridkeel::sparse {

constexpr int slice_rows = 32;

struct alignas(16) Slice {
  std::uint32_t first_strip;
  std::int32_t strips;
  /// In strips, within the array for `offset_bytes`.
  std::uint32_t first_offsets;
  std::int32_t offset_bytes;
};

struct alignas(8) Strip {
  /// Modulo 2^32, since it may be negative.
  std::uint32_t base;
  /// A bit for each lane that has an entry. The others are padding, of value 0.
  std::uint32_t lanes;
};

template <class T>
struct SlicedEllLayout {
  Span<const std::int32_t> row_offsets;
  Span<const Slice> slices;
  Span<const Strip> strips;
  Span<const std::uint16_t> narrow_offsets;
  Span<const std::uint32_t> wide_offsets;
  Span<const T> values;

  template <class Visitor>
  GK_HD void visit(Index row, const Visitor& visitor) const {
    const Slice slice = slices[row / slice_rows];
    const auto lane = static_cast<std::uint32_t>(row % slice_rows);
    for (Index j = 0; j < slice.strips; ++j) {
      const Strip strip = strips[slice.first_strip + j];
      if ((strip.lanes >> lane & 1) == 0) continue;
      const Index at = (slice.first_offsets + j) * slice_rows + lane;
      const std::uint32_t offset =
          slice.offset_bytes == 0 ? 0 : (slice.offset_bytes == 2 ? narrow_offsets[at] : wide_offsets[at]);
      visitor(strip.base + lane + offset, (slice.first_strip + j) * slice_rows + lane);
    }
  }
};

/// Also sets *energy = Re(x^H A x), of a single vector, unless that is null.
template <class T>
void multiply_sliced_ell_on_gpu(const Device& device, const SlicedEllLayout<T>& layout,
                                const Product<T>& product, double* energy);

}  // namespace gridkeel::sparse

#pragma once

// How CSR and COO are cut into tiles, and how a warp multiplies one.

#include "cuda/tile_sums.cuh"
#include "formats/product.hpp"
#include "gridkeel/sparse/arrays.hpp"

namespace gridkeel::sparse {

struct alignas(8) TileStart {
  std::int32_t row, entry;
};

/// Row ends count as work like entries, so that empty rows are shared out too (Merrill and Garland 2016).
template <class Int>
struct FindTileStart {
  Span<const Int> row_offsets;

  GK_HD TileStart operator()(Index tile) const {
    Index low = 0;
    Index high = row_offsets.size() - 1;
    const Index items = detail::smaller<Index>(tile * tile_size, high + row_offsets[high]);
    while (low < high) {
      const Index row = (low + high + 1) / 2;
      if (row + row_offsets[row] <= items) {
        low = row;
      } else {
        high = row - 1;
      }
    }
    return {static_cast<std::int32_t>(low), static_cast<std::int32_t>(items - low)};
  }
};

template <class T, class Int>
struct CsrTiles {
  CsrView<T, Int> csr;
  Span<const TileStart> starts;

  GK_HD std::int32_t carry_row(Index tile) const {
    const TileStart end = starts[tile + 1];
    return end.entry > csr.row_offsets[end.row] ? end.row : no_row;
  }

  /// One load for all of a warp's rounds: lanes 2 r and 2 r + 1 get the two ends of round r's tile.
  __device__ TileStart look_ahead(int first_tile, int stride, int rounds) const {
    const int wanted = first_tile + lane_id() / 2 * stride + lane_id() % 2;
    return lane_id() < 2 * rounds && wanted < starts.size() ? starts[wanted] : TileStart{};
  }

  template <class X>
  __device__ void multiply(int /*tile*/, TileStart ahead, int round, const X& x, TileSums<T>& sums, T& carry,
                           const Product<T>& product) const {
    const TileStart start{from_lane(ahead.row, 2 * round), from_lane(ahead.entry, 2 * round)};
    const TileStart end{from_lane(ahead.row, 2 * round + 1), from_lane(ahead.entry, 2 * round + 1)};
    const int rows = end.row - start.row;
    const auto entries_of = [&](int row) {
      const Int* offsets = csr.row_offsets.data() + start.row + row;
      return int2{static_cast<int>(offsets[0]), static_cast<int>(offsets[1])};
    };
    // Asked for now and first used after the entries' own loads, so that the two waits overlap.
    const int2 first_entries = entries_of(lane_id() < rows ? lane_id() : 0);
    const auto last_term_of = [&](int row) {
      const int2 entries = row < warp_size ? first_entries : entries_of(row);
      return entries.y > entries.x ? entries.y - 1 - start.entry : -1;
    };
    sums.load(csr.column_indices.data() + start.entry, csr.values.data() + start.entry,
              end.entry - start.entry, x);
    for (int row = lane_id(); row < rows; row += warp_size) {
      if (const int last = last_term_of(row); last >= 0) sums.mark_row_end(last);
    }
    sums.sum_rows(carry);
    for (int row = lane_id(); row < rows; row += warp_size) {
      const int last = last_term_of(row);
      product.store(start.row + row, last >= 0 ? sums.terms[last] : T(0));
    }
  }
};

/// Leaves the rows without entries as they are.
template <class T>
struct CooTiles {
  CooView<T> coo;

  GK_HD std::int32_t carry_row(Index tile) const {
    const Span<const std::int32_t> rows = coo.row_indices;
    const Index end = (tile + 1) * tile_size;
    return end < rows.size() && rows[end] == rows[end - 1] ? rows[end] : no_row;
  }

  __device__ TileStart look_ahead(int /*first_tile*/, int /*stride*/, int /*rounds*/) const { return {}; }

  template <class X>
  __device__ void multiply(int tile, TileStart /*ahead*/, int /*round*/, const X& x, TileSums<T>& sums,
                           T& carry, const Product<T>& product) const {
    const Index first = Index{tile} * tile_size;
    const auto left = static_cast<int>(coo.values.size() - first);
    const std::int32_t* rows = coo.row_indices.data() + first;
    std::int32_t ending_row[lane_entries];
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i)
      ending_row[i] = stream_in(rows + detail::smaller(i * warp_size + lane_id(), left - 1));
    const std::int32_t row_after = left > tile_size ? rows[tile_size] : no_row;
    sums.load_with_few_registers(coo.column_indices.data() + first, coo.values.data() + first, left, x);
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) {
      const int k = i * warp_size + lane_id();
      const std::int32_t first_of_next = i + 1 < lane_entries ? ending_row[i + 1] : row_after;
      const std::int32_t next = from_lane(lane_id() == 0 ? first_of_next : ending_row[i], lane_id() + 1);
      if (k < left - 1 ? next == ending_row[i] : k >= left) ending_row[i] = no_row;
      if (ending_row[i] != no_row) sums.mark_row_end(k);
    }
    sums.sum_rows(carry);
    T kept[lane_entries];
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) {
      kept[i] =
          ending_row[i] != no_row && product.beta != T(0) ? product.beta * product.y[ending_row[i]] : T(0);
    }
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) {
      if (ending_row[i] == no_row) continue;
      product.y[ending_row[i]] = product.alpha * sums.terms[i * warp_size + lane_id()] + kept[i];
    }
  }
};

}  // namespace gridkeel::sparse

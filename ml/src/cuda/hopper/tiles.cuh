#pragma once

// Tiles in shared memory, as the copy engine writes them and wgmma reads them. A tile is cut into slabs of
// 128-byte rows, and part p of row r, 16 bytes long, lies at place p ^ (r % 8).

#include "cuda/hopper/instructions.cuh"
#include "cuda/hopper/wgmma.cuh"
#include "gridkeel/core/detail/shared_memory.cuh"

namespace gridkeel::ml::hopper {

constexpr int part_bytes = 16;
constexpr int swizzle_rows = 8;
constexpr int swizzle_bytes = swizzle_rows * row_bytes;
/// Of 16-bit values.
constexpr int slab_columns = row_bytes / 2;
constexpr int slab_steps = row_bytes / step_bytes;

template <int Rows>
struct alignas(swizzle_bytes) Slab {
  unsigned char rows[Rows][row_bytes];

  /// The operand whose terms in this step lie in this slab, and whose other axis goes on into those after it.
  template <class T, Terms Run>
  __device__ Operand<T, Run> operand(int step) const {
    constexpr int step_offset = Run == Terms::along_rows ? step_bytes : step_bytes / sizeof(T) * row_bytes;
    constexpr unsigned next_slab = Run == Terms::along_rows ? part_bytes : sizeof(Slab);
    constexpr std::uint64_t next_rows = swizzle_bytes / part_bytes, swizzled = 1;
    const unsigned start = (shared_address(this) & 0x3FFFF) / part_bytes | next_slab / part_bytes << 16;
    return {swizzled << 62 | next_rows << 32 | (start + step * (step_offset / part_bytes))};
  }
};

/// Stores a warp's 16 rows by 64 columns, Packed, by way of `staging`, which is 16 rows of a slab. Lane 0
/// must await_stores() before those are written again, and before it ends.
__device__ inline void store_rows(const unsigned* pairs, unsigned char (*staging)[row_bytes],
                                  const TensorMap& tensor, Corner at) {
  const int row = lane_index() % warp_rows;
#pragma unroll
  for (int i = 0; i < slab_columns / 4; i += 4) {
    const int place = (i / 2 + lane_index() / warp_rows) ^ (row % swizzle_rows);
    const int offset = place * part_bytes;
    store_blocks(&staging[row][offset], &pairs[i]);
  }
  publish_writes();
  __syncwarp();
  if (lane_index() == 0) store_box(staging, tensor, at);
}

/// Dynamic shared memory need not start where a swizzle does.
template <class Shared>
constexpr std::size_t shared_bytes_for = sizeof(Shared) + swizzle_bytes;

template <class Shared>
__device__ Shared& aligned_shared() {
  static_assert(shared_bytes_for<Shared> <= 227 << 10, "more than a Hopper's block can have");
  unsigned char* start = &detail::block_shared<unsigned char>();
  return *reinterpret_cast<Shared*>(start + (0U - shared_address(start)) % swizzle_bytes);
}

}  // namespace gridkeel::ml::hopper

#pragma once

// What the tensor cores' kernel is given, and how its producer reads matrices.

#include "cuda/gemm/depth_split.hpp"
#include "cuda/gemm/tile_order.hpp"
#include "cuda/hopper/tiles.cuh"

namespace gridkeel::ml::hopper {

constexpr int pair_blocks = 2;
/// Operands come in boxes of this many rows, whichever way their terms run.
constexpr int box_rows = 64;
using Box = Slab<box_rows>;

/// A, or the transpose of B.
struct GemmInput {
  TensorMap tensor;
  Terms run;
  /// Whether both blocks of a pair need the same part.
  bool is_shared;
};

struct GemmJob {
  GemmInput a, b;
  /// The copy engine stores the slabs that end by this column, and the threads any others.
  Index boxed_columns;
  TensorMap c;
  Product product;
  /// Of a pair's two tiles together.
  TileOrder order;
  DepthParts parts;
  int stages_per_tile;
  bool stores_runs;
  /// Whether the epilogue is one factor for all of C.
  bool only_scales;
};

__device__ inline int rank_in_pair() { return static_cast<int>(blockIdx.x % pair_blocks); }

template <class First, class Second, class Body>
__device__ void either(bool is_first, const Body& body) {
  return is_first ? body(First{}) : body(Second{});
}

using AlongRows = std::integral_constant<Terms, Terms::along_rows>;
using DownColumns = std::integral_constant<Terms, Terms::down_columns>;

/// Calls body(box, its first line, whether this block loads it if the pair shares it).
template <int Boxes, class Body>
__device__ void for_each_box(Box (&boxes)[Boxes], int first_line, const Body& body) {
#pragma unroll
  for (int box = 0; box < Boxes; ++box)
    body(boxes[box], first_line + box * box_rows, box % pair_blocks == rank_in_pair());
}

/// A feed tells the kernel which ways its operands' terms run, and fills its stages. This one is for
/// matrices.
struct MatrixFeed {
  using Job = GemmJob;

  template <class Body>
  __device__ static void with_runs(const Job& job, const Body& body) {
    either<AlongRows, DownColumns>(job.a.run == Terms::along_rows, [&](auto a) {
      either<AlongRows, DownColumns>(job.b.run == Terms::along_rows, [&](auto b) { body(a, b); });
    });
  }

  template <class Stage>
  __device__ static void load(const Job& job, Stage& stage, Corner tile, int term, Barrier& done) {
    load(stage.a, job.a, tile.batch, tile.row, term, done);
    load(stage.b, job.b, tile.batch, tile.column, term, done);
  }

  template <int Boxes>
  __device__ static void load(Box (&boxes)[Boxes], const GemmInput& input, int batch, int first, int term,
                              Barrier& done) {
    for_each_box(boxes, first, [&](Box& box, int line, bool is_own) {
      const Corner at =
          input.run == Terms::along_rows ? Corner{batch, 0, line, term} : Corner{batch, 0, term, line};
      if (!input.is_shared) {
        load_box(&box, input.tensor, at, done);
      } else if (is_own) {
        load_box_for_pair(&box, input.tensor, at, done);
      }
    });
  }
};

}  // namespace gridkeel::ml::hopper

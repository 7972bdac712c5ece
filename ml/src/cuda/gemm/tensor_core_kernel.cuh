#pragma once

// GEMM on Hopper's tensor cores.
//
// A block stays on its multiprocessor and takes tile after tile of C, 128 rows by 256 or 128 columns. Its
// producer runs ahead through a ring of stages, each 128 bytes of terms, also while the consumers store a
// tile. Two blocks with neighbouring tiles need the same B, or the same A: each loads half of it for both,
// which saves up to a third of the reads from the L2 cache.

#include "cuda/gemm/epilogue.cuh"
#include "cuda/gemm/tensor_core_job.cuh"
#include "cuda/hopper/pipeline.cuh"

namespace gridkeel::ml::hopper {

template <int ElementBytes, int Columns, class Feed>
class GemmBlock {
  using Job = typename Feed::Job;
  static constexpr int stages = Columns == 256 ? 4 : 6;
  static constexpr int stage_terms = row_bytes / ElementBytes;
  static constexpr int slab_pairs = slab_columns / 4;
  /// The 8-bit loop has no registers to spare.
  static constexpr bool holds_tiles = ElementBytes == 2;
  using StageRing = Ring<stages, pair_blocks>;
  using Position = typename StageRing::Position;

  struct Stage {
    Box a[block_rows / box_rows], b[Columns / box_rows];
  };

 public:
  struct Shared {
    Stage stage[stages];
    Slab<warp_rows> staging[consumer_warps][2];
    StageRing ring;
  };

  __device__ explicit GemmBlock(const Job& job) : job_(job), shared_(aligned_shared<Shared>()) {}

  __device__ void run() {
    if (threadIdx.x == 0) {
      shared_.ring.initialise();
      publish_barriers();
    }
    synchronise_cluster();
    take_roles<40>([&] { produce(); }, [&](int warp) { consume(warp); });
  }

 private:
  /// Calls body(corner) for this block's tiles. The last of an odd number lies outside C.
  template <class Body>
  __device__ void for_each_tile(const Body& body) const {
    for (unsigned tile = blockIdx.x / pair_blocks; tile < job_.order.count; tile += gridDim.x / pair_blocks) {
      const TileOrder::Start start = job_.order.start(tile);
      body(Corner{static_cast<int>(start.batch), 0,
                  static_cast<int>(start.row) + (job_.a.is_shared ? 0 : rank_in_pair() * block_rows),
                  static_cast<int>(start.column) + (job_.b.is_shared ? 0 : rank_in_pair() * Columns)});
    }
  }

  __device__ void produce() {
    Position at;
    for_each_tile([&](Corner tile) {
      auto term = static_cast<int>(job_.parts.first_term(tile.batch));
      tile.batch = static_cast<int>(job_.parts.operand_batch(tile.batch));
      for (int i = 0; i < job_.stages_per_tile; ++i, at.advance(), term += stage_terms) {
        Feed::load(job_, shared_.stage[at.stage], tile, term, shared_.ring.begin_filling(at, sizeof(Stage)));
      }
    });
    // The other block's consumers arrive at this one's barriers, so it must outlive them.
    for (int i = 0; i < stages; ++i, at.advance()) shared_.ring.await_emptied(at);
  }

  /// Enqueues a stage's products for a group's rows, and for the columns from a box of B on.
  template <class A, class B, Terms RunA, Terms RunB, int Width>
  __device__ static void multiply_stage(Sums<Width>& sums, const Box& a, const Box& b, bool keep) {
    begin_products(sums);
#pragma unroll
    for (int step = 0; step < slab_steps; ++step) {
      multiply(sums, a.operand<A, RunA>(step), b.operand<B, RunB>(step), keep || step > 0);
    }
    commit_products();
  }

  /// One stage's products are always queued behind another's, so the tensor cores never wait.
  template <class T, Terms RunA, Terms RunB>
  __device__ void accumulate(Sums<Columns>& sums, int group, Position& at) {
    const auto enqueue = [&](bool keep) {
      shared_.ring.await_filled(at);
      const Stage& stage = shared_.stage[at.stage];
      multiply_stage<T, T, RunA, RunB>(sums, stage.a[group], stage.b[0], keep);
      const Position enqueued = at;
      at.advance();
      return enqueued;
    };
    Position before = enqueue(false);
#pragma unroll 1
    for (int i = 1; i < job_.stages_per_tile; ++i) {
      const Position latest = enqueue(true);
      if (holds_tiles && held_slabs_ > 0) store_held_slab();
      await_products<1>();
      shared_.ring.release(before);
      before = latest;
    }
    await_products<0>(sums);
    shared_.ring.release(before);
  }

  /// The 8-bit instruction keeps some 13 bits of a sum, so each stage's is added to one in float. While one
  /// group adds, the other has the tensor cores.
  template <class A, class B>
  __device__ void accumulate_and_promote(Sums<Columns>& sums, int group, Position& at) {
    constexpr int part_columns = 128;
    sums = {};
    Sums<part_columns> partial;
    for (int i = 0; i < job_.stages_per_tile; ++i, at.advance()) {
      shared_.ring.await_filled(at);
      const Stage& stage = shared_.stage[at.stage];
#pragma unroll
      for (int first = 0; first < Columns; first += part_columns) {
        multiply_stage<A, B, Terms::along_rows, Terms::along_rows>(partial, stage.a[group],
                                                                   stage.b[first / box_rows], false);
        await_products<0>(partial);
        if (first + part_columns == Columns) shared_.ring.release(at);
#pragma unroll
        for (int j = 0; j < partial.count; ++j) sums[first / 2 + j] += partial[j];
      }
    }
  }

  /// The types and the layouts are part of the instruction, so each combination has a loop of its own.
  __device__ void compute_tile(Sums<Columns>& sums, int group, Position& at) {
    if constexpr (ElementBytes == 1) {
      either<Float8E4M3, Float8E5M2>(job_.product.a.type == ElementType::float8_e4m3, [&](auto a) {
        either<Float8E4M3, Float8E5M2>(job_.product.b.type == ElementType::float8_e4m3, [&](auto b) {
          accumulate_and_promote<decltype(a), decltype(b)>(sums, group, at);
        });
      });
    } else {
      either<Half, BFloat16>(job_.product.a.type == ElementType::float16, [&](auto element) {
        Feed::with_runs(job_, [&](auto a, auto b) {
          accumulate<decltype(element), decltype(a)::value, decltype(b)::value>(sums, group, at);
        });
      });
    }
  }

  /// A 16-bit C leaves through shared memory, so that the next tile starts while the copy engine writes.
  __device__ void store_slab(const unsigned* pairs, Corner at) {
    if (lane_index() == 0) await_stores<1>();
    __syncwarp();
    store_rows(pairs, shared_.staging[warp_][next_staging_].rows, job_.c, at);
    next_staging_ ^= 1;
  }

  template <int Width>
  __device__ void pack(const float* values, unsigned* pairs) const {
    either<Half, BFloat16>(job_.product.c.type == ElementType::float16, [&](auto element) {
      const Packed<decltype(element), Width> packed(values);
      memcpy(pairs, packed.pairs, sizeof packed);
    });
  }

  __device__ void finish_and_store(Sums<Columns>& sums, Corner first) {
    constexpr int slab_values = Sums<slab_columns>::count;
    for_each_part<slab_values>(sums.values, [&](int slab) {
      const Corner at{first.batch, 0, first.row, first.column + slab * slab_columns};
      Epilogue<SumLayout, slab_values> epilogue(job_.product, sums.values, at.batch,
                                                at.row + sums.first_row(), at.column + sums.first_column());
      epilogue.apply();
      if (at.column + slab_columns > job_.boxed_columns) return epilogue.store(job_.stores_runs);
      unsigned pairs[slab_pairs];
      pack<slab_columns>(sums.values, pairs);
      store_slab(pairs, at);
    });
    memset(held_, 0, sizeof held_);  // Tells the compiler that these registers were free meanwhile.
  }

  /// Packs the sums, to be stored between the next tile's products.
  __device__ void scale_and_hold(Sums<Columns>& sums, Corner first) {
    const float factor = common_factor(job_.product, first.batch);
    if (factor != 1) sums.scale_rows({factor, factor});
    pack<Columns>(sums.values, held_);
    held_at_ = first;
    held_slabs_ = Columns / slab_columns;
  }

  __device__ void store_held_slab() {
    store_slab(held_, held_at_);
#pragma unroll
    for (int i = slab_pairs; i < Columns / 4; ++i) held_[i - slab_pairs] = held_[i];
    held_at_.column += slab_columns;
    --held_slabs_;
  }

  __device__ void store_held_slabs() {
#pragma unroll 1
    while (held_slabs_ > 0) store_held_slab();
  }

  __device__ void consume(int warp) {
    warp_ = warp;
    Position at;
    for_each_tile([&](Corner tile) {
      Sums<Columns> sums;
      compute_tile(sums, warp / group_warps, at);
      if constexpr (holds_tiles) store_held_slabs();
      tile.row += warp * warp_rows;
      if (job_.only_scales && tile.column + Columns <= job_.boxed_columns) {
        scale_and_hold(sums, tile);
        if constexpr (!holds_tiles) store_held_slabs();
      } else {
        finish_and_store(sums, tile);
      }
    });
    if constexpr (holds_tiles) store_held_slabs();
    if (lane_index() == 0) await_stores<0>();
  }

  const Job& job_;
  Shared& shared_;
  int warp_ = 0, next_staging_ = 0;
  unsigned held_[Columns / 4] = {};
  Corner held_at_{};
  int held_slabs_ = 0;
};

template <int ElementBytes, int Columns, class Feed>
__global__ void GK_BLOCK_PAIRS __launch_bounds__(block_threads, 1)
    multiply_tiles(const __grid_constant__ typename Feed::Job job) {
  if constexpr (is_compiled) GemmBlock<ElementBytes, Columns, Feed>(job).run();
}

}  // namespace gridkeel::ml::hopper

// Implicit GEMM on any GPU: by mma.sync where the tensor cores take the type, else by multiply-adds.
//
// A is the matrix of windows, which a block gathers from x into shared memory in runs of 16 bytes. Going
// forward its rows are the product's; for the weight's gradient they are the terms, and both tiles are read
// transposed. A block of 4 warps takes 128 by 64 sums.

#include "cuda/gemm/depth_split.hpp"
#include "cuda/gemm/epilogue.cuh"
#include "cuda/gemm/tile_order.hpp"
#include "cuda/stream_tiles.cuh"
#include "cuda/warp_instructions.cuh"
#include "gridkeel/core/detail/shared_memory.cuh"
#include "windows/convolution.hpp"

namespace gridkeel::ml {
namespace {

constexpr int threads = 128, tile_rows = 128, tile_columns = 64;
constexpr int warp_parts = tile_rows / (threads / warp_threads) / warp_rows;
/// So many neighbouring threads load from a row.
constexpr int row_threads = 4, rows_at_once = threads / row_threads;

template <class T>
constexpr int stage_terms = 128 / sizeof(T);

struct Job {
  Convolution sizes;
  const void* x;
  Product product;
  TileOrder order;
  DepthParts parts;
  Divisor channels;
  bool stores_runs;
};

/// Part of a matrix in shared memory. The padding starts each row four banks after the last.
template <class T, int Rows, int Columns>
struct alignas(wide_bytes) Tile {
  static constexpr int thread_rows = Rows / rows_at_once,
                       thread_runs = Columns / Wide<T>::count / row_threads;
  T at[Rows][Columns + Wide<T>::count];

  // This thread loads run j of row i.
  __device__ static int row(int i) { return static_cast<int>(threadIdx.x / row_threads) + i * rows_at_once; }
  __device__ static int column(int j) {
    return (static_cast<int>(threadIdx.x % row_threads) + j * row_threads) * Wide<T>::count;
  }

  /// source(i, j) is null for zeros.
  template <class Source>
  __device__ void load(const Source& source) {
#pragma unroll
    for (int i = 0; i < thread_rows; ++i) {
#pragma unroll
      for (int j = 0; j < thread_runs; ++j) load_or_clear(&at[row(i)][column(j)], source(i, j));
    }
  }
};

template <class T, bool RowsAreTerms>
class Block {
  static constexpr int terms = stage_terms<T>;
  template <int Lines>
  using TileOf = std::conditional_t<RowsAreTerms, Tile<T, terms, Lines>, Tile<T, Lines, terms>>;
  using A = TileOf<tile_rows>;
  using B = TileOf<tile_columns>;

 public:
  struct Stage {
    A a;
    B b;
  };

  __device__ explicit Block(const Job& job)
      : job_(job),
        start_(job.order.start(blockIdx.x)),
        group_(static_cast<int>(job.parts.operand_batch(start_.batch))) {}

  __device__ void run() {
    Stage* stages = &detail::block_shared<Stage>();
    Index term = job_.parts.first_term(start_.batch);
    const Index count = detail::ceil_div(detail::smaller(job_.parts.terms, job_.product.depth - term), terms);
    RowsAreTerms ? find_columns(start_.row) : find_rows(start_.row);
    const auto load = [&](int stage) {
      RowsAreTerms ? find_rows(term) : find_columns(term);
      load_windows(stages[stage].a);
      load_b(stages[stage].b, term);
      term += terms;
    };
    stream_tiles(count, 2, load, [&](int stage) { multiply(stages[stage]); });

    for_each_part<part_values>(sums_, [&](int part) {
      Epilogue<SumLayout, part_values> epilogue(job_.product, sums_, start_.batch,
                                                start_.row + first_line(part) + SumLayout::first_row(),
                                                start_.column + SumLayout::first_column());
      epilogue.apply();
      epilogue.store(job_.stores_runs);
    });
  }

 private:
  static constexpr int part_values = Sums<tile_columns>::count;

  __device__ static int first_line(int part) {
    return (static_cast<int>(threadIdx.x / warp_threads) * warp_parts + part) * warp_rows;
  }

  __device__ void find_rows(Index first) {
#pragma unroll
    for (int i = 0; i < A::thread_rows; ++i) rows_[i] = job_.sizes.row(first + A::row(i), group_);
  }

  __device__ void find_columns(Index first) {
#pragma unroll
    for (int j = 0; j < A::thread_runs; ++j) {
      int tap = static_cast<int>(first) + A::column(j);
      const int channel = job_.channels.take_from(tap);
      columns_[j] = job_.sizes.column(tap, channel);
    }
  }

  __device__ void load_windows(A& tile) const {
    tile.load([&](int i, int j) {
      return job_.sizes.is_in_x(rows_[i], columns_[j])
                 ? static_cast<const T*>(job_.x) + rows_[i].offset + columns_[j].offset
                 : nullptr;
    });
  }

  __device__ void load_b(B& tile, Index first_term) const {
    const Product& product = job_.product;
    const T* b = static_cast<const T*>(product.b.data) + product.b.offset(group_, first_term, start_.column);
    const Index terms_left = product.depth - first_term, columns_left = product.columns - start_.column;
    tile.load([&](int i, int j) {
      const bool is_inside = B::row(i) < (RowsAreTerms ? terms_left : columns_left) &&
                             B::column(j) < (RowsAreTerms ? columns_left : terms_left);
      return is_inside ? b + B::row(i) * (RowsAreTerms ? product.b.row_stride : product.b.column_stride) +
                             B::column(j)
                       : nullptr;
    });
  }

  template <class Tile>
  __device__ static const T& element(const Tile& tile, int line, int term) {
    return RowsAreTerms ? tile.at[term][line] : tile.at[line][term];
  }

  /// Four blocks of 8 x 8. The bits of a block's number say which are 8 lines on, and which 8 terms.
  template <class Tile>
  __device__ static void load_fragment(unsigned (&blocks)[4], const Tile& tile, int line, int term,
                                       int line_bit, int term_bit) {
    const int block = lane_index() / 8, row = lane_index() % 8;
    line += (block & line_bit) != 0 ? 8 : 0;
    term += (block & term_bit) != 0 ? 8 : 0;
    load_blocks<RowsAreTerms>(
        blocks, RowsAreTerms ? &element(tile, line, term + row) : &element(tile, line + row, term));
  }

  __device__ void multiply(const Stage& stage) {
    if constexpr (has_tensor_cores<T>) {
#pragma unroll
      for (int term = 0; term < terms; term += 16) {
        unsigned left[warp_parts][4], right[4];
#pragma unroll
        for (int part = 0; part < warp_parts; ++part)
          load_fragment(left[part], stage.a, first_line(part), term, 1, 2);
#pragma unroll
        for (int column = 0; column < tile_columns; column += 16) {
          load_fragment(right, stage.b, column, term, 2, 1);
#pragma unroll
          for (int part = 0; part < warp_parts; ++part) {
            multiply_block<T>(&sums_[part * part_values + column / 2], left[part], &right[0]);
            multiply_block<T>(&sums_[part * part_values + column / 2 + 4], left[part], &right[2]);
          }
        }
      }
    } else {
#pragma unroll 1
      for (int term = 0; term < terms; term += 4) {
#pragma unroll
        for (int i = 0; i < warp_parts * part_values; ++i) {
          const int row = first_line(i / part_values) + SumLayout::first_row() + SumLayout::row(i);
          const int column = SumLayout::first_column() + SumLayout::column(i % part_values);
#pragma unroll
          for (int j = 0; j < 4; ++j)
            sums_[i] += element(stage.a, row, term + j) * element(stage.b, column, term + j);
        }
      }
    }
  }

  const Job& job_;
  TileOrder::Start start_;
  int group_;
  Convolution::Position rows_[A::thread_rows], columns_[A::thread_runs];
  float sums_[warp_parts * part_values] = {};
};

template <class T, bool RowsAreTerms>
__global__ void __launch_bounds__(threads, 2) multiply_windows(const __grid_constant__ Job job) {
  Block<T, RowsAreTerms>(job).run();
}

template <bool RowsAreTerms>
void launch(const Device& device, const Convolution& sizes, const void* x, const Product& whole) {
  constexpr Index least_part_terms = 256, processor_blocks = 3;
  const Index blocks = processor_blocks * detail::gpu_attribute(device, cudaDevAttrMultiProcessorCount);
  const DepthSplit split(device, whole, blocks / TileOrder(whole, tile_rows, tile_columns).count,
                         least_part_terms);
  const Product& product = split.product();
  const Job job{sizes,
                x,
                product,
                TileOrder(product, tile_rows, tile_columns),
                split.parts(),
                Divisor(sizes.channels),
                has_aligned_runs(product.c, SumLayout::run)};
  job.order.check_count();
  with_layer_type(sizes.type, [&]<class T>(T) {
    detail::launch_with_shared(
        device, multiply_windows<T, RowsAreTerms>,
        {static_cast<unsigned>(job.order.count), threads, 2 * sizeof(typename Block<T, RowsAreTerms>::Stage)},
        job);
  });
  split.finish();
}

}  // namespace

void convolve_in_warps(const Device& device, const ForwardPass& pass) {
  launch<false>(device, pass, pass.x, pass.product());
}

WeightSums correlate_in_warps(const Device& device, const WeightPass& pass) {
  WeightSums sums = WeightSums::packed(device, pass, pass.channels);
  launch<true>(device, pass, pass.x, pass.product(sums).transposed());
  return sums;
}

}  // namespace gridkeel::ml

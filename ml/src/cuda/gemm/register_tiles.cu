// GEMM in float, on the ordinary cores.
//
// A block of 8 warps takes 128 rows by 256 or 128 columns of C, and a thread 8 rows by 16 or 8 columns, so 6
// loads from shared memory feed 128 multiply-adds. Terms come in slices of 8. While one slice is multiplied,
// the next is on its way to registers, and from there to the other half of shared memory; each term's
// operands are read while the last term's are in use.

#include "cuda/gemm/depth_split.hpp"
#include "cuda/gemm/epilogue.cuh"
#include "cuda/gemm/kernels.hpp"
#include "cuda/gemm/operand.hpp"
#include "cuda/gemm/tile_order.hpp"
#include "cuda/sums.cuh"
#include "gridkeel/core/detail/shared_memory.cuh"
#include "tensor/wide.hpp"

namespace gridkeel::ml {
namespace {

using Four = Wide<float>;
constexpr int threads = 256;
constexpr int tile_rows = 128;
constexpr int slice_terms = 8;
// A warp's lanes stand 4 by 8, and its block's warps 4 by 2.
constexpr int lanes_down = 4, lanes_across = 8, warps_across = 2;
constexpr int thread_rows = 8;
constexpr int part_columns = lanes_across * Four::count;

/// A thread's 8 rows by 4 columns of each part. Its rows are two fours, so that neighbours read neighbours.
struct PartLayout {
  static constexpr int run = Four::count;
  static constexpr int count = thread_rows * run;

  __device__ static constexpr int row(int i) { return i / (run * run) * (lanes_down * run) + i / run % run; }
  __device__ static constexpr int column(int i) { return i % run; }
};

/// A, or the transpose of B, as [batch, line, term].
struct Input {
  Matrices lines;
  Index count;
  /// Whether every four along the faster axis can be loaded at once.
  bool is_aligned;
};

struct Job {
  Input a, b;
  Product product;
  TileOrder order;
  DepthParts parts;
  bool stores_runs;
};

/// [term, line]. The padding spreads a transposing store over the banks.
template <int Lines>
struct Slice {
  Four fours[slice_terms][Lines / Four::count + 1];
};

/// Brings an input's slices from global to shared memory, in two steps.
template <int Lines, bool TermsAreFaster>
class SliceLoader {
  static constexpr int loads = Lines * slice_terms / Four::count / threads;
  static constexpr int fours_across = (TermsAreFaster ? slice_terms : Lines) / Four::count;
  /// From one of a thread's loads to the next, along the slower axis.
  static constexpr int load_step = threads / fours_across;

 public:
  __device__ SliceLoader(const Input& input, Index batch, Index first_line, Index first_term)
      : input_(input),
        lines_left_(static_cast<int>(detail::smaller<Index>(input.count - first_line, Lines))),
        next_(static_cast<const float*>(input.lines.data) +
              input.lines.offset(batch, first_line + line(0), first_term + term(0))) {}

  __device__ bool is_whole() const { return input_.is_aligned && lines_left_ == Lines; }

  /// With `IsWhole`, is_whole() holds and so many terms are left.
  template <bool IsWhole>
  __device__ void fetch(Index terms_left) {
    const Index line_stride = input_.lines.row_stride, term_stride = input_.lines.column_stride;
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const float* from = next_ + (TermsAreFaster ? line_stride : term_stride) * i * load_step;
      const Index lines = lines_left_ - line(i), terms = terms_left - term(i);
      const Index present = TermsAreFaster ? (lines > 0 ? terms : 0) : (terms > 0 ? lines : 0);
      held_[i] = IsWhole || (input_.is_aligned && present >= Four::count)
                     ? Four::load(from)
                     : Four::gather(from, TermsAreFaster ? term_stride : line_stride, present);
    }
    next_ += slice_terms * term_stride;
  }

  __device__ void deposit(Slice<Lines>& slice) const {
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      if constexpr (TermsAreFaster) {
#pragma unroll
        for (int j = 0; j < Four::count; ++j) {
          slice.fours[term(i) + j][line(i) / Four::count].words[line(i) % Four::count] = held_[i].words[j];
        }
      } else {
        slice.fours[term(i)][line(i) / Four::count] = held_[i];
      }
    }
  }

 private:
  __device__ static unsigned fast() { return threadIdx.x % fours_across * Four::count; }
  __device__ static unsigned slow(int i) { return threadIdx.x / fours_across + i * load_step; }
  __device__ static Index line(int i) { return TermsAreFaster ? slow(i) : fast(); }
  __device__ static Index term(int i) { return TermsAreFaster ? fast() : slow(i); }

  const Input& input_;
  int lines_left_;
  const float* next_;
  Four held_[loads];
};

template <int Columns>
struct Slices {
  Slice<tile_rows> a;
  Slice<Columns> b;
};

/// One term of a thread's rows of A and columns of B.
template <int Columns>
struct Factors {
  static constexpr int parts = Columns / warps_across / part_columns;
  Four a[thread_rows / Four::count], b[parts];

  __device__ static unsigned first_row() {
    return threadIdx.x / warp_threads / warps_across * (lanes_down * thread_rows) +
           threadIdx.x % warp_threads / lanes_across * Four::count;
  }
  __device__ static unsigned first_column() {
    return threadIdx.x / warp_threads % warps_across * (Columns / warps_across) +
           threadIdx.x % lanes_across * Four::count;
  }

  __device__ void read(const Slices<Columns>& slices, int term) {
#pragma unroll
    for (int i = 0; i < thread_rows / Four::count; ++i)
      a[i] = slices.a.fours[term][first_row() / Four::count + i * lanes_down];
#pragma unroll
    for (int i = 0; i < parts; ++i)
      b[i] = slices.b.fours[term][first_column() / Four::count + i * lanes_across];
  }

  /// Down and up the columns: each multiply-add shares an operand with the last, which spares a register
  /// read.
  __device__ void add_products(float* sums) const {
#pragma unroll
    for (int column = 0; column < parts * Four::count; ++column) {
#pragma unroll
      for (int i = 0; i < thread_rows; ++i) {
        const int row = column % 2 == 0 ? i : thread_rows - 1 - i, part = column / Four::count;
        sums[part * PartLayout::count + row * Four::count + column % Four::count] +=
            a[row / Four::count].words[row % Four::count] * b[part].words[column % Four::count];
      }
    }
  }
};

template <int Columns, bool TermsFasterInA, bool TermsFasterInB>
__global__ void __launch_bounds__(threads, 1) multiply_in_tiles(const __grid_constant__ Job job) {
  __shared__ Slices<Columns> slices[2];
  const TileOrder::Start start = job.order.start(blockIdx.x);
  const Index batch = job.parts.operand_batch(start.batch), first_term = job.parts.first_term(start.batch);
  SliceLoader<tile_rows, TermsFasterInA> a(job.a, batch, start.row, first_term);
  SliceLoader<Columns, TermsFasterInB> b(job.b, batch, start.column, first_term);
  Factors<Columns> factors[2];
  float sums[Factors<Columns>::parts * PartLayout::count] = {};
  Index unfetched = detail::smaller(job.parts.terms, job.product.depth - first_term);
  int current = 1;

  const auto fetch = [&](auto is_whole) {
    a.template fetch<is_whole.value>(unfetched);
    b.template fetch<is_whole.value>(unfetched);
    unfetched -= slice_terms;
  };
  const auto turn_to_next_slice = [&] {
    current ^= 1;
    a.deposit(slices[current].a);
    b.deposit(slices[current].b);
    __syncthreads();
  };

  fetch(std::false_type{});
  turn_to_next_slice();
  factors[0].read(slices[current], 0);
  const bool has_whole_lines = a.is_whole() && b.is_whole();
  do {  // The last round fetches zeros.
    if (has_whole_lines && unfetched >= slice_terms) {
      fetch(std::true_type{});
    } else {
      fetch(std::false_type{});
    }
#pragma unroll
    for (int term = 0; term < slice_terms; ++term) {
      if (term + 1 == slice_terms) turn_to_next_slice();
      factors[(term + 1) % 2].read(slices[current], (term + 1) % slice_terms);
      factors[term % 2].add_products(sums);
    }
  } while (unfetched > -slice_terms);

  for_each_part<PartLayout::count>(sums, [&](Index part) {
    Epilogue<PartLayout, PartLayout::count> epilogue(
        job.product, sums, start.batch, start.row + Factors<Columns>::first_row(),
        start.column + Factors<Columns>::first_column() + part * part_columns);
    epilogue.apply();
    epilogue.store(job.stores_runs);
  });
}

bool terms_are_faster(const Matrices& lines) { return lines.column_stride <= lines.row_stride; }

Input input_of(const ConstTensorView& tensor) {
  const Matrices lines{const_cast<void*>(tensor.data()), tensor.type(), tensor.stride(0), tensor.stride(2),
                       tensor.stride(3)};
  return {lines, tensor.extent(2), has_aligned_rows(terms_are_faster(lines) ? tensor : tensor.transposed())};
}

template <int Columns>
void launch(const Device& device, const Job& job) {
  const bool in_a = terms_are_faster(job.a.lines), in_b = terms_are_faster(job.b.lines);
  const auto kernel =
      in_a ? (in_b ? multiply_in_tiles<Columns, true, true> : multiply_in_tiles<Columns, true, false>)
           : (in_b ? multiply_in_tiles<Columns, false, true> : multiply_in_tiles<Columns, false, false>);
  job.order.check_count();
  detail::launch_with_shared(device, kernel, {static_cast<unsigned>(job.order.count), threads, 0}, job);
}

}  // namespace

void multiply_in_registers(const Device& device, const Product& whole) {
  const Index processors = detail::gpu_attribute(device, cudaDevAttrMultiProcessorCount);
  constexpr Index least_part_terms = 32;
  const DepthSplit split(device, whole, processors / TileOrder(whole, tile_rows, 128).count,
                         least_part_terms);
  const Product& product = split.product();
  const TileOrder wide(product, tile_rows, 256), narrow(product, tile_rows, 128);
  const bool is_narrow = 10 * narrow.longest_share(processors) <= 9 * wide.longest_share(processors);
  const Job job{input_of(lines_of_a(device, whole)),
                input_of(lines_of_b(device, whole)),
                product,
                is_narrow ? narrow : wide,
                split.parts(),
                has_aligned_runs(product.c, PartLayout::run)};
  (is_narrow ? launch<128> : launch<256>)(device, job);
  split.finish();
}

}  // namespace gridkeel::ml

// A block reads a square along one axis and writes it along the other, so both are coalesced.

#include "gridkeel/core/detail/shared_memory.cuh"
#include "gridkeel/core/launch.cuh"
#include "tensor/copy.hpp"
#include "tensor/wide.hpp"

namespace gridkeel::ml {
namespace {

constexpr int side = 64;
constexpr int threads = 256;

/// Lines lie `stride` apart, and their elements `step`.
template <class Word>
struct Square {
  Word* first;
  Index step, stride, length, lines;

  __device__ bool takes_wide_accesses() const {
    return step == 1 && length >= side && lines >= side && stride * sizeof(Word) % wide_bytes == 0 &&
           reinterpret_cast<std::uintptr_t>(first) % wide_bytes == 0;
  }

  /// Calls body(pass, line, position) for this thread's runs of `Count` elements that lie in the tensor.
  template <int Count, class Body>
  __device__ void for_each_run(const Body& body) const {
    constexpr int line_threads = side / Count, pass_lines = threads / line_threads;
    const int position = threadIdx.x % line_threads * Count;
#pragma unroll
    for (int pass = 0; pass < side / pass_lines; ++pass) {
      const int line = pass * pass_lines + threadIdx.x / line_threads;
      if (Count > 1 || (position < length && line < lines)) body(pass, line, position);
    }
  }
};

/// A row is an odd number of banks long, or of pairs of them.
template <class Word>
using SharedSquare = Word[side][side + detail::ceil_div(4, sizeof(Word))];

template <int Count, class Word>
__device__ void read_square(const Square<const Word>& from, SharedSquare<Word>& square) {
  Wide<Word, Count> runs[side * side / threads / Count];
  from.template for_each_run<Count>([&](int pass, int line, int position) {
    runs[pass] = Wide<Word, Count>::load(from.first + position * from.step + line * from.stride);
  });
  from.template for_each_run<Count>([&](int pass, int line, int position) {
#pragma unroll
    for (int i = 0; i < Count; ++i) square[line][position + i] = runs[pass].element(i);
  });
}

template <int Count, class Word>
__device__ void write_square(const SharedSquare<Word>& square, const Square<Word>& to) {
  to.template for_each_run<Count>([&](int /*pass*/, int line, int position) {
    Wide<Word, Count>::gather(&square[position][line], sizeof square[0] / sizeof(Word), Count)
        .store(to.first + position * to.step + line * to.stride);
  });
}

template <class Word>
__global__ void __launch_bounds__(threads)
    transpose_squares(const __grid_constant__ Transposition job, unsigned read_squares,
                      unsigned written_squares) {
  __shared__ SharedSquare<Word> square;
  const CopyAxis read = job.read_along, written = job.written_along;
  const unsigned band = blockIdx.x / read_squares;
  const Index first_read = Index{blockIdx.x % read_squares} * side,
              first_written = Index{band % written_squares} * side;
  const CopyAxes::Offsets plane = job.planes.offsets(band / written_squares);
  const Square<const Word> from{static_cast<const Word*>(job.from) + plane.from +
                                    first_read * read.from_stride + first_written * written.from_stride,
                                read.from_stride, written.from_stride, read.extent - first_read,
                                written.extent - first_written};
  const Square<Word> to{
      static_cast<Word*>(job.to) + plane.to + first_read * read.to_stride + first_written * written.to_stride,
      written.to_stride, read.to_stride, from.lines, from.length};

  constexpr int wide = Wide<Word>::count;
  from.takes_wide_accesses() ? read_square<wide, Word>(from, square) : read_square<1, Word>(from, square);
  __syncthreads();
  to.takes_wide_accesses() ? write_square<wide, Word>(square, to) : write_square<1, Word>(square, to);
}

}  // namespace

void transpose_on_gpu(const Device& device, const Transposition& job, ElementType type) {
  const Index read_squares = detail::ceil_div(job.read_along.extent, side),
              written_squares = detail::ceil_div(job.written_along.extent, side);
  const Index blocks = read_squares * written_squares * job.planes.count;
  detail::check_block_count(blocks,
                            GridShape(job.read_along.extent, job.written_along.extent, job.planes.count));
  with_word_type(type, [&]<class Word>(Word) {
    detail::launch_with_shared(device, transpose_squares<Word>, {static_cast<unsigned>(blocks), threads, 0},
                               job, static_cast<unsigned>(read_squares),
                               static_cast<unsigned>(written_squares));
  });
}

}  // namespace gridkeel::ml

// Around each FFT there is one pass, which does everything: reordering, twiddles and pairing for both axes,
// or on the last axis the twiddles, the division and the twiddles back. A volume takes 13 passes, FFTs
// included.

#include "poisson/stage.hpp"

#include <algorithm>

#include "gridkeel/core/launch.cuh"

namespace gridkeel::solvers {
namespace {

template <class T>
struct Chunk : StageLayout<T> {
  Index first_item;
  Span<Complex<T>> work;

  GK_HD Complex<T>& at(Index p, Index q, Index pair) const {
    return work[this->interleaved ? p * this->pairs + pair
                                  : (pair * this->b.length + q) * this->a.length + p];
  }
};

/// The two items of a pair in a grid. The last chunk may lack either.
template <class T>
class ItemPair {
 public:
  GK_HD ItemPair(const Chunk<T>& chunk, Index pair)
      : a_stride_(chunk.a_stride),
        b_stride_(chunk.b_stride),
        real_(start_of(chunk.items, chunk.first_item + pair)),
        imaginary_(start_of(chunk.items, chunk.first_item + chunk.pairs + pair)) {}

  GK_HD Complex<T> load(Span<const T> grid, Index i, Index j) const {
    const bool exists = i != absent && j != absent;
    const Index within = i * a_stride_ + j * b_stride_;
    return {exists && real_ != absent ? grid[real_ + within] : 0,
            exists && imaginary_ != absent ? grid[imaginary_ + within] : 0};
  }

  GK_HD void store(Span<T> grid, Index i, Index j, Complex<T> value) const {
    if (i == absent || j == absent) return;
    const Index within = i * a_stride_ + j * b_stride_;
    if (real_ != absent) grid[real_ + within] = value.re;
    if (imaginary_ != absent) grid[imaginary_ + within] = value.im;
  }

 private:
  GK_HD static Index start_of(const Items& items, Index item) {
    return item < items.count ? items.offset(item) : absent;
  }

  Index a_stride_, b_stride_, real_, imaginary_;
};

template <class T>
struct Gather {
  Span<const T> grid;

  GK_HD void operator()(const Chunk<T>& c, Index p, Index q, Index pair) const {
    const Complex<T> value = ItemPair<T>(c, pair).load(grid, c.a.point_at(p), c.b.point_at(q));
    c.at(p, q, pair) = c.a.weight(p) * c.b.weight(q) * c.a.turn(p) * c.b.turn(q) * value;
  }
};

template <class T>
struct Scatter {
  Span<T> grid;

  GK_HD void operator()(const Chunk<T>& c, Index i, Index j, Index pair) const {
    const Index p = c.a.position_of(i);
    const Index q = c.b.position_of(j);
    ItemPair<T>(c, pair).store(grid, i, j, conj(c.a.turn(p) * c.b.turn(q)) * c.at(p, q, pair));
  }
};

template <class T>
struct BinsToModes {
  Span<T> grid;

  GK_HD void operator()(const Chunk<T>& c, Index s, Index t, Index pair) const {
    const BinPair<T> a = c.a.bin_pair(s);
    const BinPair<T> b = c.b.bin_pair(t);
    Complex<T> z[4];
    GK_UNROLL
    for (int k = 0; k < 4; ++k) {
      z[k] = a.bins[k % 2] != absent && b.bins[k / 2] != absent ? c.at(a.bins[k % 2], b.bins[k / 2], pair)
                                                                : T(0);
    }
    a.to_modes(z[0], z[1]);
    a.to_modes(z[2], z[3]);
    b.to_modes(z[0], z[2]);
    b.to_modes(z[1], z[3]);
    const ItemPair<T> items(c, pair);
    GK_UNROLL
    for (int k = 0; k < 4; ++k) items.store(grid, a.modes[k % 2], b.modes[k / 2], z[k]);
  }
};

template <class T>
struct ModesToBins {
  Span<const T> grid;

  GK_HD void operator()(const Chunk<T>& c, Index s, Index t, Index pair) const {
    const BinPair<T> a = c.a.bin_pair(s);
    const BinPair<T> b = c.b.bin_pair(t);
    const ItemPair<T> items(c, pair);
    Complex<T> z[4];
    GK_UNROLL
    for (int k = 0; k < 4; ++k) z[k] = items.load(grid, a.modes[k % 2], b.modes[k / 2]);
    a.to_bins(z[0], z[1]);
    a.to_bins(z[2], z[3]);
    b.to_bins(z[0], z[2]);
    b.to_bins(z[1], z[3]);
    GK_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (a.bins[k % 2] != absent && b.bins[k / 2] != absent) c.at(a.bins[k % 2], b.bins[k / 2], pair) = z[k];
    }
  }
};

template <class T>
struct Divide {
  /// The axes along which the items are numbered.
  LineTransform<T> inner, outer;
  T shift;

  GK_HD T across(const Items& items, Index item) const {
    item = detail::smaller(item, items.count - 1);
    return inner.eigenvalue(item % inner.points) + outer.eigenvalue(item / inner.points) + shift;
  }

  GK_HD void operator()(const Chunk<T>& c, Index s, Index /*t*/, Index pair) const {
    const BinPair<T> a = c.a.bin_pair(s);
    Complex<T> z[2] = {c.at(a.bins[0], 0, pair), a.bins[1] != absent ? c.at(a.bins[1], 0, pair) : T(0)};
    const T of_real = across(c.items, c.first_item + pair);
    const T of_imaginary = across(c.items, c.first_item + c.pairs + pair);
    a.to_modes(z[0], z[1]);
    GK_UNROLL
    for (int k = 0; k < 2; ++k) {
      const T along = c.a.eigenvalue(a.modes[k] != absent ? a.modes[k] : 0);
      z[k] = a.modes[k] != absent
                 ? Complex<T>(z[k].re * response(along + of_real), z[k].im * response(along + of_imaginary))
                 : T(0);
    }
    a.to_bins(z[0], z[1]);
    c.at(a.bins[0], 0, pair) = z[0];
    if (a.bins[1] != absent) c.at(a.bins[1], 0, pair) = z[1];
  }
};

template <class T, class Kernel, bool Interleaved>
struct OverChunk {
  Chunk<T> chunk;
  Kernel kernel;

  GK_HD void operator()(Index x, Index y, Index z) const {
    Interleaved ? kernel(chunk, y, 0, x) : kernel(chunk, x, y, z);
  }
};

/// Calls kernel(chunk, i, j, pair) with the neighbours in memory on neighbouring threads.
template <class T, class Kernel>
void run(const Device& device, const Chunk<T>& chunk, Index along_a, Index along_b, const Kernel& kernel) {
  if (chunk.interleaved) {
    for_each(device, GridShape(chunk.pairs, along_a), OverChunk<T, Kernel, true>{chunk, kernel});
  } else {
    for_each(device, GridShape(along_a, along_b, chunk.pairs), OverChunk<T, Kernel, false>{chunk, kernel});
  }
}

// Large chunks are the fastest on a GPU. One chunk, and the FFTs' scratch for up to three stages, must not
// come to more than two grids.
template <class T>
Index pairs_in_chunk(const Device& device, const PoissonBox& box, const StageLayout<T>& layout,
                     const Fft<T>& fft) {
  constexpr Index negligible_bytes = Index{1} << 18;
  const Index most_bytes = device.backend() == Backend::cuda ? Index{512} << 20 : Index{4} << 20;
  const Index grid_bytes = box.points() * Index{sizeof(T)};
  const Index pair_bytes = layout.a.length * layout.b.length * Index{sizeof(Complex<T>)};
  const Index bytes = std::clamp(grid_bytes + grid_bytes / 16, negligible_bytes, most_bytes);
  const Index all = detail::ceil_div(layout.items.count, 2);
  Index pairs = detail::ceil_div(all, detail::ceil_div(all, std::max<Index>(bytes / pair_bytes, 1)));
  while (pairs > 1 && fft.scratch_bytes(pairs) > std::max(grid_bytes * 3 / 10, negligible_bytes)) {
    pairs = detail::ceil_div(pairs, 2);
  }
  return pairs;
}

template <class T>
StageLayout<T> lay_out(const PoissonBox& box, const Spectrum<T>& spectrum, int axis, bool with_y) {
  const BoxAxis& inner = box.axes[with_y ? 2 : (axis == 0 ? 1 : 0)];
  const BoxAxis outer = with_y ? BoxAxis{} : box.axes[axis == 2 ? 1 : 2];
  const Items items{inner.unknowns * outer.unknowns, inner.unknowns, box.unknown(0).offset, inner.stride,
                    outer.unknowns > 1 ? outer.stride : inner.unknowns * inner.stride};
  const LineTransform<T> b = with_y ? spectrum[1] : LineTransform<T>(BoxAxis{});
  return {spectrum[axis], b, box.axes[axis].stride, box.axes[1].stride, items, 0, axis > 0};
}

template <class T, class Work>
void for_each_chunk(const StageLayout<T>& layout, Span<Complex<T>> memory, const Work& work) {
  for (Index first = 0; first < layout.items.count; first += 2 * layout.pairs)
    work(Chunk<T>{layout, first, memory});
}

}  // namespace

template <class T>
Stage<T>::Stage(const Device& device, const PoissonBox& box, const Spectrum<T>& spectrum, int axis,
                bool with_y)
    : device_(device),
      axis_(axis),
      layout_(lay_out(box, spectrum, axis, with_y)),
      fft_(device, GridShape(layout_.a.length, layout_.b.length),
           FftOptions{.interleaved = layout_.interleaved}) {
  layout_.pairs = pairs_in_chunk(device, box, layout_, fft_);
}

template <class T>
void Stage<T>::prepare(Span<Complex<T>> work) const {
  set_zero(device_, work.first(work_size()));
  fft_.forward(work.first(work_size()));
}

template <class T>
void Stage<T>::to_modes(Span<const T> from, Span<T> to, Span<Complex<T>> work) const {
  for_each_chunk(layout_, work.first(work_size()), [&](const Chunk<T>& c) {
    run(device_, c, c.a.length, c.b.length, Gather<T>{from});
    fft_.forward(c.work);
    run(device_, c, c.a.bin_pairs(), c.b.bin_pairs(), BinsToModes<T>{to});
  });
}

template <class T>
void Stage<T>::to_points(Span<T> grid, Span<Complex<T>> work) const {
  for_each_chunk(layout_, work.first(work_size()), [&](const Chunk<T>& c) {
    run(device_, c, c.a.bin_pairs(), c.b.bin_pairs(), ModesToBins<T>{grid});
    fft_.backward(c.work);
    run(device_, c, c.a.points, c.b.points, Scatter<T>{grid});
  });
}

template <class T>
void Stage<T>::solve(const Spectrum<T>& spectrum, T shift, Span<const T> from, Span<T> to,
                     Span<Complex<T>> work) const {
  const Divide<T> divide{spectrum[axis_ == 0 ? 1 : 0], spectrum[axis_ == 2 ? 1 : 2], shift};
  for_each_chunk(layout_, work.first(work_size()), [&](const Chunk<T>& c) {
    run(device_, c, c.a.length, 1, Gather<T>{from});
    fft_.forward(c.work);
    run(device_, c, c.a.bin_pairs(), 1, divide);
    fft_.backward(c.work);
    run(device_, c, c.a.points, 1, Scatter<T>{to});
  });
}

template class Stage<float>;
template class Stage<double>;

}  // namespace gridkeel::solvers

#pragma once

#include <optional>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/fft.hpp"
#include "poisson/line_transform.hpp"

namespace gridkeel::solvers {

/// The transforms of a box's three axes, and their tables.
template <class T>
class Spectrum {
 public:
  /// Throws InvalidArgument if the shift cancels an eigenvalue.
  Spectrum(const Device& device, const PoissonBox& box);
  const LineTransform<T>& operator[](int axis) const { return lines_[axis]; }

 private:
  std::vector<LineTransform<T>> lines_;
  std::vector<Buffer<Complex<T>>> complex_tables_;
  std::vector<Buffer<T>> real_tables_;
};

/// A mode's coefficient in u over that in f. The constant of a problem that needs a balance is dropped.
template <class T>
GK_HD T response(T eigenvalue_and_shift) {
  return eigenvalue_and_shift == 0 ? T(0) : -1 / eigenvalue_and_shift;
}

/// Where a stage's lines or planes, its items, lie among the unknowns. They are numbered along up to two
/// axes.
struct Items {
  Index count, inner_count;
  Index origin, inner_stride, outer_stride;

  GK_HD Index offset(Index item) const {
    if (outer_stride == inner_count * inner_stride) return origin + item * inner_stride;
    return origin + item % inner_count * inner_stride + item / inner_count * outer_stride;
  }
};

/// What a stage's kernels know. The FFTs run along `a`, and along `b` too unless that has one point.
template <class T>
struct StageLayout {
  LineTransform<T> a, b;
  Index a_stride, b_stride;
  Items items;
  /// Items are done a chunk at a time: the first `pairs` as real parts, and as many more as imaginary parts.
  Index pairs;
  /// Whether the work array is [position, pair], as suits lines that do not run along x; else [pair, b, a].
  bool interleaved;
};

/// Transforms along one axis, or along x and y together. Modes take the places of the unknowns, in the same
/// array if need be, so the only memory is one chunk.
template <class T>
class Stage {
 public:
  Stage(const Device& device, const PoissonBox& box, const Spectrum<T>& spectrum, int axis, bool with_y);

  Index work_size() const { return layout_.pairs * layout_.a.length * layout_.b.length; }
  /// Plans the FFTs now, so that a lack of memory shows at once.
  void prepare(Span<Complex<T>> work) const;

  void to_modes(Span<const T> from, Span<T> to, Span<Complex<T>> work) const;
  void to_points(Span<T> grid, Span<Complex<T>> work) const;
  /// Along the last axis, once the others are modes: there, times the response, and back.
  void solve(const Spectrum<T>& spectrum, T shift, Span<const T> from, Span<T> to,
             Span<Complex<T>> work) const;

 private:
  Device device_;
  int axis_;
  StageLayout<T> layout_;
  Fft<T> fft_;
};

}  // namespace gridkeel::solvers

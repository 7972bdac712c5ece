#include "rope/rotation.hpp"

#include <cmath>

#include "gridkeel/core/launch.cuh"
#include "tensor/scratch.hpp"
#include "tensor/wide.hpp"

namespace gridkeel::ml {
namespace {

template <class T>
struct Strided {
  T* data;
  Index batch, head, token, column;

  explicit Strided(const ConstTensorView& tensor)
      : data(static_cast<T*>(const_cast<void*>(tensor.data()))),
        batch(tensor.stride(0)),
        head(tensor.stride(1)),
        token(tensor.stride(2)),
        column(tensor.stride(3)) {}
};

/// An item turns `Pairs` neighbouring pairs of one token in several heads, which share the cost of the
/// angles.
template <class T, int Pairs>
struct RotatePairs {
  static constexpr int item_heads = 16, heads_at_once = 4;
  using Columns = Wide<T, Pairs>;
  Rotation rotation;
  Strided<const T> x;
  Strided<T> out;
  Index heads, head_groups;

  GK_HD Index position(Index batch, Index token, Index pair) const {
    const Matrices& positions = rotation.positions;
    if (!positions) return token;
    int section = 0;
    for (const Index start : rotation.section_starts) section += pair >= start ? 1 : 0;
    return load_index(positions.data, positions.type, positions.offset(section, batch, token));
  }

  /// Whole turns are dropped in double: at position 1e6 a float's last place is 0.06 radians.
  GK_HD float angle(Index batch, Index token, Index pair) const {
    constexpr double turn = 6.283185307179586477;
    const double place =
        static_cast<double>(position(batch, token, pair)) + static_cast<double>(rotation.offset);
    const double turns = place * std::exp2(static_cast<double>(pair) * rotation.log_ratio) * (1 / turn);
    return static_cast<float>((turns - std::rint(turns)) * turn * rotation.direction);
  }

  /// The pairs lie across the two runs of columns, or along them.
  template <bool InHalves>
  GK_HD static void turn(Columns& first, Columns& second, const float* cosine, const float* sine) {
    float values[2 * Pairs];
    GK_UNROLL
    for (int i = 0; i < Pairs; ++i) values[i] = first[i], values[Pairs + i] = second[i];
    GK_UNROLL
    for (int i = 0; i < Pairs; ++i) {
      const int left = InHalves ? i : 2 * i, right = left + (InHalves ? Pairs : 1);
      const float a = values[left], b = values[right];
      values[left] = a * cosine[i] - b * sine[i];
      values[right] = a * sine[i] + b * cosine[i];
    }
    first = Columns::round(values);
    second = Columns::round(values + Pairs);
  }

  GK_LONG_ITEM void operator()(Index run, Index token, Index group) const {
    const Index batch = group / head_groups, first_head = group % head_groups * item_heads,
                pair = run * Pairs;
    float cosine[Pairs], sine[Pairs];
    GK_UNROLL
    for (int i = 0; i < Pairs; ++i) {
      const float radians = angle(batch, token, pair + i);
      cosine[i] = std::cos(radians), sine[i] = std::sin(radians);
    }
    const bool in_halves = rotation.pairing == RopePairs::halves;
    const Index first = in_halves ? pair : 2 * pair, second = first + (in_halves ? rotation.pairs : Pairs);
    const Index end = detail::smaller(first_head + item_heads, heads);
    for (Index head = first_head; head < end; head += heads_at_once) {
      const T* from = x.data + batch * x.batch + head * x.head + token * x.token;
      T* to = out.data + batch * out.batch + head * out.head + token * out.token;
      // The loads come before the stores, which may be to the same memory.
      Columns a[heads_at_once] = {}, b[heads_at_once] = {};
      GK_UNROLL
      for (int h = 0; h < heads_at_once; ++h) {
        if (head + h >= end) continue;
        a[h] = Columns::load(from + h * x.head + first * x.column);
        b[h] = Columns::load(from + h * x.head + second * x.column);
      }
      GK_UNROLL
      for (int h = 0; h < heads_at_once; ++h) {
        if (head + h >= end) continue;
        in_halves ? turn<true>(a[h], b[h], cosine, sine) : turn<false>(a[h], b[h], cosine, sine);
        a[h].store(to + h * out.head + first * out.column);
        b[h].store(to + h * out.head + second * out.column);
      }
    }
  }
};

template <class T, int Pairs>
void rotate(const Device& device, const Rotation& rotation, const ConstTensorView& x, const TensorView& out) {
  using Kernel = RotatePairs<T, Pairs>;
  const Index head_groups = detail::ceil_div(x.extent(1), Kernel::item_heads);
  for_each(device, GridShape(rotation.pairs / Pairs, x.extent(2), x.extent(0) * head_groups),
           Kernel{rotation, Strided<const T>(x), Strided<T>(out), x.extent(1), head_groups},
           LaunchOptions{.grain = 256});
}

}  // namespace

void rotate_pairs(const Device& device, const Rotation& rotation, const ConstTensorView& x,
                  const TensorView& out) {
  constexpr int run = 4;
  const bool in_runs = rotation.pairs % run == 0 && has_aligned_rows(x) && has_aligned_rows(out);
  with_layer_type(x.type(),
                  [&]<class T>(T) { (in_runs ? rotate<T, run> : rotate<T, 1>)(device, rotation, x, out); });
}

}  // namespace gridkeel::ml

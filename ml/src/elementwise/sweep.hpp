#pragma once

// The order in which several tensors that broadcast to one shape are gone through together.

#include "elementwise/lines.hpp"
#include "tensor/scratch.hpp"

namespace gridkeel::ml {

constexpr int most_operands = 8;

struct SweepAxis {
  Index extent = 1;
  Index strides[most_operands] = {};
};

/// Several axes, fastest first, counted by one index.
struct SweepAxes {
  SweepAxis axes[ConstTensorView::max_rank - 1];
  int rank = 0;
  Index count = 1;

  void add(const SweepAxis& axis) {
    axes[rank++] = axis;
    count *= axis.extent;
  }

  template <int Operands>
  GK_HD void add_offsets(Index i, Index (&offsets)[Operands]) const {
    GK_NO_UNROLL
    for (int axis = 0; axis < rank; ++axis) {
      const Index rest = axis + 1 < rank ? i / axes[axis].extent : 0, index = i - rest * axes[axis].extent;
      GK_UNROLL
      for (int operand = 0; operand < Operands; ++operand)
        offsets[operand] += index * axes[axis].strides[operand];
      i = rest;
    }
  }
};

/// A tensor, and the constant that it stands for if it is absent.
struct Argument : MaybeTensor {
  float constant = 0;
};

/// One whose elements are of a kind that Line takes.
template <class Kind>
struct Typed : Argument {};

template <class Kind>
Typed<Kind> as(const MaybeTensor& tensor, float constant = 0) {
  return {{tensor, constant}};
}

/// Runs are as long as the widest type allows.
template <class... Kinds>
constexpr int run_length = [] {
  std::size_t widest = 1;
  ((widest = detail::larger(widest, sizeof(typename StoredType<Kinds>::Type))), ...);
  return static_cast<int>(wide_bytes / widest);
}();

/// How many runs of each input an item asks for before it uses the first. It takes some 50 KB in flight on
/// each multiprocessor to fill the memory bus, and parameters come from the cache.
template <class... Kinds>
constexpr int runs_in_flight =
    (int{std::is_same_v<Kinds, typename StoredType<Kinds>::Type>} + ...) > 1 ? 2 : 4;

/// The inputs are the first operands, and the outputs follow.
struct Sweep {
  Operand operands[most_operands];
  Index length;
  SweepAxes lines;

  Sweep(const std::vector<Index>& extents, std::initializer_list<Argument> inputs,
        const std::vector<MaybeTensor>& outputs);

  /// How many runs cover any line, if they start where the operand `lead` is aligned.
  Index line_runs(int lead, int run) const;
  /// And how many items of so many runs.
  int line_items(int lead, int run, int item_runs) const;
};

/// Refuses more than an int holds.
int checked_items(Index line_items);

}  // namespace gridkeel::ml

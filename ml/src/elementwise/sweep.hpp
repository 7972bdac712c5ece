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

/// For transform(): the inputs are the first operands, and the outputs follow.
struct TransformSweep {
  Operand operands[most_operands];
  Index length;
  SweepAxes lines;

  TransformSweep(const std::vector<Index>& extents, std::initializer_list<Argument> inputs,
                 std::initializer_list<MaybeTensor> outputs);

  /// How many items of so many runs cover a line, whose runs start where the operand `lead` is aligned.
  int line_items(int lead, int run, int item_runs) const;
};

/// For fold(). An item takes every `line_items`th run of `part_lines` folded lines, and leaves a partial
/// result for each column of its run, or one in all if the lines' own axis is folded too.
struct FoldSweep {
  Operand operands[most_operands];
  Index length;
  bool folds_columns;
  SweepAxes kept, folded;
  Index line_items, part_lines, parts;

  FoldSweep(const std::vector<Index>& extents, std::initializer_list<Argument> inputs,
            std::initializer_list<MaybeTensor> outputs, int run);

  /// Partial results are [kept line, part, column or item].
  GK_HD Index partial_width() const { return folds_columns ? line_items : length; }
  Index partial_count() const { return kept.count * parts * partial_width(); }

  /// The output with that operand number, in a shape that broadcasts to that of its partial results.
  struct Remainder {
    TensorView output, partials;
  };
  Remainder remainder(int operand, const ConstTensorView& output, float* partials) const;
};

}  // namespace gridkeel::ml

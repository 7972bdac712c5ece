#pragma once

// The elementwise mechanism for outputs that broadcast: a formula's results are folded over the axes that the
// outputs lack. Items leave partial results, which the same kernel folds again until one is left. The order
// is fixed, and no chain of additions is longer than 64.

#include <utility>

#include "elementwise/arithmetic.hpp"
#include "elementwise/sweep.hpp"
#include "gridkeel/core/launch.cuh"
#include "tensor/copy.hpp"

namespace gridkeel::ml {

template <class Fold, class Formula, class... In>
struct FoldParts {
  static constexpr int inputs = sizeof...(In), count = run_length<In...>;
  static constexpr int outputs = decltype(as_floats(std::declval<Formula>()((sizeof(In), 0.0F)...)))::count;

  FoldSweep sweep;
  Formula formula;
  float* partials;
  Index partial_count;

  GK_LONG_ITEM void operator()(Index item, Index part, Index kept) const {
    Floats<count> totals[outputs];
    GK_UNROLL
    for (int i = 0; i < outputs * count; ++i) totals[i / count][i % count] = Fold::neutral;
    const Index end = detail::smaller((part + 1) * sweep.part_lines, sweep.folded.count);
    Index kept_offsets[inputs] = {};
    sweep.kept.add_offsets(kept, kept_offsets);
    GK_NO_UNROLL
    for (Index line = part * sweep.part_lines; line < end; ++line) {
      Index offsets[inputs];
      GK_UNROLL
      for (int i = 0; i < inputs; ++i) offsets[i] = kept_offsets[i];
      sweep.folded.add_offsets(line, offsets);
      take_line(totals, item * count, offsets, std::index_sequence_for<In...>{});
    }
    deliver(totals, item, (kept * sweep.parts + part) * sweep.partial_width());
  }

  template <std::size_t... I>
  GK_HD void take_line(Floats<count>* totals, Index first, const Index* offsets,
                       std::index_sequence<I...> /*inputs*/) const {
    take_runs(totals, first, Line<In, count>(sweep.operands[I], offsets[I], 0)...);
  }

  template <class... Lines>
  GK_HD void take_runs(Floats<count>* totals, Index first, const Lines&... lines) const {
    GK_NO_UNROLL
    for (Index column = first; column < sweep.length; column += sweep.line_items * count) {
      const Place<count> at{column, sweep.length};
      auto results = evaluate<count>(formula, lines.fetch(at)...);
      GK_UNROLL
      for (int output = 0; output < outputs; ++output) {
        blank_overhang<Fold>(results.of[output], at);
        GK_UNROLL
        for (int i = 0; i < count; ++i)
          totals[output][i] = Fold::combine(totals[output][i], results.of[output][i]);
      }
    }
  }

  GK_HD void deliver(const Floats<count>* totals, Index item, Index offset) const {
    GK_UNROLL
    for (int output = 0; output < outputs; ++output) {
      float* line = partials + output * partial_count + offset;
      if (sweep.folds_columns) {
        line[item] = fold_run<Fold>(totals[output]);
      } else {
        Line<float, count>({line, ElementType::float32, 1}, 0, 0)
            .put({item * count, sweep.length}, totals[output].values);
      }
    }
  }
};

/// Each output that is present = the fold of formula(inputs), and for a sum `factor` times that. The inputs
/// broadcast to `extents`, and so do the outputs, which have one shape and any layer types. A fold of nothing
/// is 0.
template <class Fold, class Formula, class... In>
void fold(const Device& device, const std::vector<Index>& extents, const Formula& formula, float factor,
          std::initializer_list<MaybeTensor> outputs, const Typed<In>&... inputs) {
  using Kernel = FoldParts<Fold, Formula, In...>;
  bool is_wanted = false;
  for (const MaybeTensor& output : outputs) {
    if (output && count_of(extents) == 0) fill(device, writable(*output.tensor), 0 * factor);
    is_wanted = is_wanted || output;
  }
  if (!is_wanted || count_of(extents) == 0) return;
  const FoldSweep sweep(extents, {inputs...}, outputs, Kernel::count);
  Buffer<float> partials(device, Kernel::outputs * sweep.partial_count());
  for_each(device, GridShape(sweep.line_items, sweep.parts, sweep.kept.count),
           Kernel{sweep, formula, partials.data(), sweep.partial_count()}, {.grain = 128});
  for (int i = 0; i < Kernel::outputs; ++i) {
    const MaybeTensor& output = outputs.begin()[i];
    if (!output) continue;
    const auto [target, parts] =
        sweep.remainder(Kernel::inputs + i, *output.tensor, partials.data() + i * sweep.partial_count());
    if constexpr (std::is_same_v<Fold, Adding>) {
      sum_into(device, parts, target, factor);
    } else {
      greatest_size_into(device, parts, target);
    }
  }
}

}  // namespace gridkeel::ml

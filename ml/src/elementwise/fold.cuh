#pragma once

// The elementwise mechanism for outputs that broadcast: a formula's results are folded over the axes that the
// outputs lack. The order is fixed, and no chain of float additions is longer than 64.

#include <utility>

#include "elementwise/arithmetic.hpp"
#include "elementwise/fold_plan.hpp"
#include "elementwise/partials.hpp"
#include "elementwise/walkers.hpp"
#include "gridkeel/core/launch.cuh"

namespace gridkeel::ml {

/// To an operand of any layer type.
template <int Count>
GK_NO_INLINE GK_HD void put_totals(Operand output, Index offset, Place<Count> at, Floats<Count> totals) {
  if (output.type == ElementType::float32)
    return Line<float, Count>(output, offset, at.column).put(at, totals.values);
  GK_UNROLL
  for (int i = 0; i < Count; ++i) {
    if (i >= at.begin() && i < at.end())
      store_element(output.data, output.type, offset + (at.column + i) * output.step, totals[i]);
  }
}

/// The formula's first `Written` results, 0 or 1, are stored as elements T and not folded.
template <class Fold, int Written, class Formula, class T, class... More>
struct FoldWalks {
  static constexpr int inputs = 1 + sizeof...(More), count = run_length<T, More...>;
  static constexpr int results =
      decltype(as_floats(std::declval<Formula>()(0.0F, (sizeof(More), 0.0F)...)))::count;
  static_assert(results - Written <= most_folded_outputs);
  static constexpr int batch = runs_in_flight<T, More...>;
  /// Many totals leave registers for too few threads to fill the bus, so later runs are announced as well.
  static constexpr bool announces = results - Written > 2;

  FoldPlan plan;
  Formula formula;

  struct Walk {
    Place<count> at;
    int steps;
    Walker<T, count> written;
    Floats<count> totals[results];
  };

  /// An input's next runs, on their way.
  template <class Kind>
  struct Requests {
    const Walker<Kind, count>& walker;
    typename Walker<Kind, count>::Request runs[batch];

    GK_HD explicit Requests(Walker<Kind, count>& from) : walker(from) {
      GK_UNROLL
      for (auto& run : runs) run = from.request();
    }
  };

  GK_LONG_ITEM void operator()(Index i) const { run<T, More...>(i, std::make_index_sequence<inputs>{}); }

  template <class... In, std::size_t... I>
  GK_HD void run(Index line, std::index_sequence<I...> /*inputs*/) const {
    const Operand* operands = plan.sweep.operands;
    const int item = plan.line_items.take_from(line);
    Index offsets[inputs + 1] = {};
    plan.sweep.lines.add_offsets(line, offsets);
    const Index start =
        operands[0].step == 1 ? aligned_start<count>(static_cast<T*>(operands[0].data) + offsets[0]) : 0;
    const Place<count> first{start + Index{item} * count, plan.sweep.length};
    Walk walk{first,
              line < plan.last_line ? plan.steps : plan.last_steps,
              {operands[inputs], offsets[inputs], plan.strides[inputs], first},
              {}};
    GK_UNROLL
    for (int i = 0; i < results * count; ++i) walk.totals[i / count][i % count] = Fold::neutral;
    take(walk, Walker<In, count>(operands[I], offsets[I], plan.strides[I], first)...);
    deliver(walk.totals, line, item, first);
  }

  template <class... Kinds>
  GK_HD void take(Walk& walk, Walker<Kinds, count>... walkers) const {
    const Index first = walk.at.column, length = walk.at.length;
    int step = 0;
    if (walk.at.is_whole && (walkers.is_plain() && ...) && (Written == 0 || walk.written.is_plain())) {
      int whole = walk.steps;
      while (first + (whole - 1) * plan.pitch > length - count) --whole;
      GK_NO_UNROLL
      for (; step + batch <= whole; step += batch) {
        if (announces && step + 2 * batch <= whole) {
          GK_UNROLL
          for (int ahead = batch; ahead < 2 * batch; ++ahead) (walkers.announce(ahead), ...);
        }
        take_batch(walk, Requests<Kinds>(walkers)...);
      }
    }
    GK_NO_UNROLL
    for (; step < walk.steps && first + step * plan.pitch < length; ++step) {
      const Place<count> at{first + step * plan.pitch, length};
      auto values = evaluate<count>(formula, walkers.fetch(at)...);
      if (Written > 0) walk.written.put(at, values.of[0].values);
      GK_UNROLL
      for (int i = Written; i < results; ++i) blank_overhang<Fold>(values.of[i], at);
      accumulate(walk.totals, values.of);
    }
  }

  template <class... Requested>
  GK_HD void take_batch(Walk& walk, const Requested&... requested) const {
    GK_UNROLL
    for (int run = 0; run < batch; ++run) {
      const auto values = evaluate<count>(formula, requested.walker.receive(requested.runs[run])...);
      if (Written > 0) walk.written.put_plain(values.of[0].values);
      accumulate(walk.totals, values.of);
    }
  }

  GK_HD static void accumulate(Floats<count>* totals, const Floats<count>* values) {
    GK_UNROLL
    for (int i = Written * count; i < results * count; ++i)
      totals[i / count][i % count] =
          Fold::combine(totals[i / count][i % count], values[i / count][i % count]);
  }

  GK_HD void deliver(Floats<count>* totals, Index line, int item, const Place<count>& first) const {
    if (results == Written) return;
    Index offsets[inputs + results] = {};
    plan.sweep.lines.add_offsets(line, offsets);
    GK_UNROLL
    for (int i = Written; i < results; ++i) {
      const Operand& output = plan.sweep.operands[inputs + i];
      if (output.data == nullptr) continue;
      const auto [folds_run, factor] = plan.deliveries[inputs + i];
      if (folds_run) {
        store_element(output.data, output.type, offsets[inputs + i] + item,
                      factor * fold_run<Fold>(totals[i]));
      } else {
        GK_UNROLL
        for (float& total : totals[i].values) total *= factor;
        put_totals(output, offsets[inputs + i], first, totals[i]);
      }
    }
  }
};

/// Each output that is present = the fold of its result of formula(inputs), and for a sum `factor` times
/// that. The inputs and the outputs broadcast to `extents`, and the outputs have any layer types. A fold of
/// nothing is 0. If `Written` is 1, the first output is not folded: it has the first input's type, and all
/// the extents.
template <class Fold, int Written = 0, class Formula, class... In>
void fold(const Device& device, const std::vector<Index>& extents, const Formula& formula, float factor,
          std::initializer_list<MaybeTensor> outputs, const Typed<In>&... inputs) {
  using Kernel = FoldWalks<Fold, Written, Formula, In...>;
  const auto launch = [&](const FoldPlan& plan) {
    for_each(device, plan.line_items.value() * plan.sweep.lines.count, Kernel{plan, formula},
             LaunchOptions{.grain = 128});
  };
  run_fold(device,
           {Kernel::inputs, Kernel::inputs + Written, Kernel::count, steady_bits<In...>,
            std::is_same_v<Fold, Adding>, launch},
           extents, {inputs...}, outputs, factor);
}

}  // namespace gridkeel::ml

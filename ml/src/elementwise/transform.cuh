#pragma once

// The elementwise mechanism. A formula takes a float from each input, and gives a float, or Floats for
// several outputs. An item asks for all its runs before it uses the first, since it takes some 50 KB in
// flight on each multiprocessor to fill the memory bus.

#include <utility>

#include "elementwise/sweep.hpp"
#include "gridkeel/core/launch.cuh"

namespace gridkeel::ml {

/// A line, and so many of its runs that are on their way.
template <class Kind, int Count, int Runs>
struct Requests {
  Line<Kind, Count> line;
  decltype(line.request({})) runs[Runs];

  GK_HD Requests(const Line<Kind, Count>& from, const Place<Count>* places) : line(from) {
    GK_UNROLL
    for (int i = 0; i < Runs; ++i) runs[i] = line.request(places[i]);
  }
};

template <class Out, class Formula, class... In>
struct Transform {
  static constexpr int inputs = sizeof...(In), count = run_length<Out, In...>;
  static constexpr int outputs = decltype(as_floats(std::declval<Formula>()((sizeof(In), 0.0F)...)))::count;
  static constexpr int item_runs = (!std::is_empty_v<In> + ...) > 1 ? 2 : 4;

  TransformSweep sweep;
  Formula formula;
  Index line_items;

  GK_LONG_ITEM void operator()(Index item, Index line, Index /*z*/) const {
    run(item, line, std::index_sequence_for<In...>{});
  }

  template <std::size_t... I>
  GK_HD void run(Index item, Index line, std::index_sequence<I...> /*inputs*/) const {
    Index offsets[inputs + outputs] = {};
    sweep.lines.add_offsets(line, offsets);
    const Operand& lead = sweep.operands[inputs];
    const Index start =
        lead.step == 1
            ? aligned_start<count>(static_cast<typename StoredType<Out>::Type*>(lead.data) + offsets[inputs])
            : 0;
    Place<count> places[item_runs];
    GK_UNROLL
    for (int i = 0; i < item_runs; ++i) places[i] = {start + (item + i * line_items) * count, sweep.length};
    finish(places, offsets, start,
           Requests<In, count, item_runs>({sweep.operands[I], offsets[I], start}, places)...);
  }

  template <class... Requested>
  GK_HD void finish(const Place<count>* places, const Index* offsets, Index start,
                    const Requested&... requested) const {
    GK_UNROLL
    for (int i = 0; i < item_runs; ++i) {
      if (places[i].column >= sweep.length) break;
      const auto results = evaluate<count>(formula, requested.line.receive(requested.runs[i], places[i])...);
      GK_UNROLL
      for (int output = 0; output < outputs; ++output) {
        const Line<Out, count> line(sweep.operands[inputs + output], offsets[inputs + output], start);
        line.put(places[i], results.of[output].values);
      }
    }
  }
};

/// outputs = formula(inputs), which all broadcast to `extents`. Outputs that are absent are skipped.
template <class Out, class Formula, class... In>
void transform(const Device& device, const std::vector<Index>& extents, const Formula& formula,
               std::initializer_list<MaybeTensor> outputs, const Typed<In>&... inputs) {
  if (count_of(extents) == 0) return;
  using Kernel = Transform<Out, Formula, In...>;
  const TransformSweep sweep(extents, {inputs...}, outputs);
  // A line may start within a run. Whole warps take neighbouring runs, or quarter warps in a short line.
  const Index items =
      detail::ceil_div(sweep.length + Kernel::count - 1, Index{Kernel::count} * Kernel::item_runs);
  const Index step = items >= 256 ? 32
                     : items >= 8 ? 8
                                  : 1,
              line_items = detail::ceil_div(items, step) * step;
  for_each(device, GridShape(line_items, sweep.lines.count), Kernel{sweep, formula, line_items},
           {.grain = 512});
}

}  // namespace gridkeel::ml

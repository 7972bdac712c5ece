#pragma once

// The elementwise mechanism. A formula takes a float from each input, and gives a float, or Floats for
// several outputs.

#include <utility>

#include "elementwise/joined_lines.hpp"
#include "gridkeel/core/launch.cuh"
#include "tensor/divisor.hpp"

namespace gridkeel::ml {

template <class Out, class Formula, class... In>
struct Transform {
  static constexpr int inputs = sizeof...(In), count = run_length<Out, In...>;
  static constexpr int outputs = decltype(as_floats(std::declval<Formula>()((sizeof(In), 0.0F)...)))::count;
  static constexpr int item_runs = runs_in_flight<In...>;

  Sweep sweep;
  Formula formula;
  /// An item's runs lie so many runs apart.
  Divisor line_items;

  /// An item's runs in the outputs.
  struct Targets {
    Line<Out, count> lines[outputs];
    Index first, pitch, length;

    GK_HD bool has(int run) const { return first + run * pitch < length; }
    GK_HD Place<count> place(int run) const { return {first + run * pitch, length}; }
    GK_HD Place<count> plain_place(int run) const { return {first + run * pitch, length, true, true}; }
  };

  /// An input's runs, on their way.
  template <class Kind>
  struct Requests {
    const Line<Kind, count>& line;
    typename Line<Kind, count>::Request runs[item_runs];

    GK_HD Requests(const Line<Kind, count>& from, const Targets& targets) : line(from) {
      GK_UNROLL
      for (int run = 0; run < item_runs; ++run) {
        if (run == 0 || targets.has(run)) line.request(targets.plain_place(run), runs[run]);
      }
    }
  };

  GK_LONG_ITEM void operator()(Index i) const { run(i, std::index_sequence_for<In...>{}); }

  template <std::size_t... I>
  GK_HD void run(Index line, std::index_sequence<I...> /*inputs*/) const {
    Index item = line, offsets[inputs + outputs] = {};
    if (sweep.lines.rank > 0) {
      item = line_items.take_from(line);
      sweep.lines.add_offsets(line, offsets);
    }
    const Operand& lead = sweep.operands[inputs];
    const Index start =
        lead.step == 1
            ? aligned_start<count>(static_cast<typename StoredType<Out>::Type*>(lead.data) + offsets[inputs])
            : 0;
    Targets targets{{}, start + item * count, Index{line_items.value()} * count, sweep.length};
    if (!targets.has(0)) return;
    GK_UNROLL
    for (int i = 0; i < outputs; ++i)
      targets.lines[i] = {sweep.operands[inputs + i], offsets[inputs + i], start};
    take(targets, Line<In, count>(sweep.operands[I], offsets[I], start)...);
  }

  template <class... Kinds>
  GK_HD void take(const Targets& targets, const Line<Kinds, count>&... lines) const {
    bool is_plain = (lines.is_plain() && ...);
    GK_UNROLL
    for (const Line<Out, count>& line : targets.lines) is_plain = is_plain && line.is_plain();
    if (((targets.first | targets.length) & (count - 1)) != 0) {
      GK_UNROLL
      for (int run = 0; run < item_runs; ++run)
        is_plain = is_plain && (targets.place(run).is_whole || !targets.has(run));
    }
    if (is_plain) return take_plain_runs(targets, Requests<Kinds>(lines, targets)...);
    // Each fetch waits for its run.
    GK_UNROLL
    for (int run = 0; run < item_runs; ++run) (lines.announce(targets.place(run)), ...);
    GK_NO_UNROLL
    for (int run = 0; run < item_runs && targets.has(run); ++run) {
      const auto results = evaluate<count>(formula, lines.fetch_realigned(targets.place(run))...);
      GK_UNROLL
      for (int i = 0; i < outputs; ++i) {
        // The first output is aligned, and with several inputs there are no registers to spare.
        if constexpr (outputs > 1 && inputs == 1) {
          targets.lines[i].put_realigned(targets.place(run), results.of[i].values);
        } else {
          targets.lines[i].put(targets.place(run), results.of[i].values);
        }
      }
    }
  }

  template <class... Requested>
  GK_HD void take_plain_runs(const Targets& targets, const Requested&... requested) const {
    GK_UNROLL
    for (int run = 0; run < item_runs; ++run) {
      if (run > 0 && !targets.has(run)) return;
      const Place<count> at = targets.plain_place(run);
      const auto results = evaluate<count>(formula, requested.line.receive(requested.runs[run], at)...);
      GK_UNROLL
      for (int i = 0; i < outputs; ++i) targets.lines[i].put(at, results.of[i].values);
    }
  }
};

/// outputs = formula(inputs), which all broadcast to `extents`. Outputs that are absent are skipped.
template <class Out, class Formula, class... In>
void transform(const Device& device, const std::vector<Index>& extents, const Formula& formula,
               std::initializer_list<MaybeTensor> outputs, const Typed<In>&... inputs) {
  if (count_of(extents) == 0) return;
  using Kernel = Transform<Out, Formula, In...>;
  const JoinedLines joined(device, Sweep(extents, {inputs...}, outputs), Kernel::inputs, Kernel::count);
  for (const Sweep& sweep : joined.sweeps()) {
    const int line_items = sweep.line_items(Kernel::inputs, Kernel::count, Kernel::item_runs);
    for_each(device, line_items * sweep.lines.count, Kernel{sweep, formula, Divisor(line_items)},
             LaunchOptions{.grain = 512});
  }
}

}  // namespace gridkeel::ml

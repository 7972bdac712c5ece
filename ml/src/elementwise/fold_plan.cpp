#include "elementwise/fold_plan.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "elementwise/joined_lines.hpp"
#include "elementwise/partials.hpp"
#include "tensor/copy.hpp"

namespace gridkeel::ml {
namespace {

bool is_output(const FoldKernel& kernel, const Sweep& sweep, int operand) {
  return operand >= kernel.first_output && sweep.operands[operand].data != nullptr;
}

/// Whether a walk can go along an axis, whose stride in operand i is stride_of(i).
template <class Strides>
bool is_folded(const FoldKernel& kernel, const Sweep& sweep, const Strides& stride_of) {
  for (int i = 0; i < most_operands; ++i) {
    if ((is_output(kernel, sweep, i) || (kernel.steady_inputs >> i & 1) != 0) && stride_of(i) != 0)
      return false;
  }
  return true;
}

/// Longer walks leave less for the next stage, and shorter ones keep a GPU busy.
Index usual_steps(Index runs, bool has_outputs) {
  constexpr Index busy_items = Index{1} << 18, least = 16, most = 64, batch = 4;
  return has_outputs ? std::clamp(detail::ceil_div(runs, busy_items * batch) * batch, least, most) : least;
}

void walk_along_lines(FoldPlan& plan, Index runs, Index steps, int run) {
  constexpr Index coalescing_items = 8;
  Index items = detail::ceil_div(runs, steps);
  if (items > 1) items = detail::ceil_div(items, coalescing_items) * coalescing_items;
  plan.line_items = Divisor(checked_items(items));
  plan.steps = plan.last_steps = static_cast<int>(detail::ceil_div(runs, items));
  plan.pitch = items * run;
  for (int i = 0; i < most_operands; ++i) plan.strides[i] = plan.pitch * plan.sweep.operands[i].step;
}

void walk_across_lines(FoldPlan& plan, Index runs, Index steps, SweepAxis axis) {
  const Index parts = detail::ceil_div(axis.extent, steps);
  plan.line_items = Divisor(checked_items(runs));
  plan.steps = static_cast<int>(steps);
  plan.last_steps = static_cast<int>(axis.extent - (parts - 1) * steps);
  plan.last_line = (parts - 1) * plan.sweep.lines.count;
  std::ranges::copy(axis.strides, plan.strides);
  axis.extent = parts;
  for (Index& stride : axis.strides) stride *= steps;
  if (parts > 1) plan.sweep.lines.add(axis);
}

FoldPlan plan_walks(const FoldKernel& kernel, const Sweep& sweep) {
  const SweepAxis none, *longest = &none;
  for (const SweepAxis& axis : std::span(sweep.lines.axes, sweep.lines.rank)) {
    if (axis.extent > longest->extent && is_folded(kernel, sweep, [&](int i) { return axis.strides[i]; }))
      longest = &axis;
  }
  bool has_outputs = false;
  for (int i = 0; i < most_operands; ++i) has_outputs = has_outputs || is_output(kernel, sweep, i);
  const Index runs = sweep.line_runs(0, kernel.run),
              steps = usual_steps(runs * sweep.lines.count, has_outputs);

  FoldPlan plan{sweep};
  const bool folds_columns = is_folded(kernel, sweep, [&](int i) { return sweep.operands[i].step; });
  if (folds_columns && (longest == &none || runs >= 8 * std::min(longest->extent, steps))) {
    walk_along_lines(plan, runs, steps, kernel.run);
    return plan;
  }
  plan.sweep.lines = {};
  for (const SweepAxis& axis : std::span(sweep.lines.axes, sweep.lines.rank)) {
    if (&axis != longest) plan.sweep.lines.add(axis);
  }
  walk_across_lines(plan, runs, steps, *longest);
  return plan;
}

/// Gives an output's operand partial results if it needs them, and says whether it does.
bool divert(FoldPlan& plan, int operand, PendingFolds& pending) {
  Operand& output = plan.sweep.operands[operand];
  const std::span axes(plan.sweep.lines.axes, plan.sweep.lines.rank);
  const bool folds_columns = output.step == 0;
  const Index line_parts = folds_columns ? plan.line_items.value() : 1;
  Index parts = line_parts;
  for (const SweepAxis& axis : axes) parts *= axis.strides[operand] == 0 ? axis.extent : 1;
  if (parts == 1) return false;

  SweepAxes elements;
  if (!folds_columns) elements.add({plan.sweep.length, {output.step}});
  Index element_stride = folds_columns ? parts : plan.sweep.length;
  for (const SweepAxis& axis : axes) {
    if (axis.strides[operand] != 0) elements.add({axis.extent, {axis.strides[operand]}});
  }
  Index part_stride = folds_columns ? line_parts : elements.count;
  for (SweepAxis& axis : axes) {
    Index& stride = axis.strides[operand] == 0 ? part_stride : element_stride;
    axis.strides[operand] = std::exchange(stride, stride * axis.extent);
  }
  output = {pending.add(output, elements, parts, folds_columns), ElementType::float32, 1};
  return true;
}

void fold_sweep(const Device& device, const FoldKernel& kernel, const Sweep& sweep, float factor) {
  FoldPlan plan = plan_walks(kernel, sweep);
  PendingFolds pending(device);
  for (int i = 0; i < most_operands; ++i) {
    if (is_output(kernel, sweep, i))
      plan.deliveries[i] = {sweep.operands[i].step == 0, divert(plan, i, pending) ? 1 : factor};
  }
  kernel.launch(plan);
  pending.finish(kernel.adds, factor);
}

/// Each output gets a line of partial results for each line that the `joined` sweeps join.
void fold_joined(const Device& device, const FoldKernel& kernel, const Sweep& sweep,
                 std::vector<Sweep> joined, float factor) {
  PendingFolds pending(device);
  for (int i = 0; i < most_operands; ++i) {
    // One that the lines do not share is folded along no axis.
    if (!is_output(kernel, sweep, i) || sweep.lines.axes[0].strides[i] != 0) continue;
    const Operand& output = sweep.operands[i];
    const Index step = output.step == 0 ? 0 : 1, width = step == 0 ? 1 : sweep.length;
    const auto size_of = [&](const Sweep& piece) { return step == 0 ? 1 : piece.length; };
    Index size = 0;
    for (const Sweep& piece : joined) size += size_of(piece);
    SweepAxes elements;
    elements.add({width, {output.step}});
    float* place = pending.add(output, elements, size / width, false);
    for (Sweep& piece : joined) {
      piece.operands[i] = {place, ElementType::float32, step};
      place += size_of(piece);
    }
  }
  for (const Sweep& piece : joined) fold_sweep(device, kernel, piece, factor);
  pending.finish(kernel.adds, 1);
}

}  // namespace

void run_fold(const Device& device, const FoldKernel& kernel, const std::vector<Index>& extents,
              std::initializer_list<Argument> inputs, const std::vector<MaybeTensor>& outputs, float factor) {
  if (std::ranges::none_of(outputs, &MaybeTensor::tensor)) return;
  if (count_of(extents) == 0) {
    for (const MaybeTensor& output : outputs) {
      if (output) fill(device, writable(*output.tensor), 0 * factor);
    }
    return;
  }
  const Sweep sweep(extents, inputs, outputs);
  const JoinedLines joined(device, sweep, kernel.inputs, kernel.run);
  if (joined.sweeps().front().length == sweep.length) return fold_sweep(device, kernel, sweep, factor);
  fold_joined(device, kernel, sweep, joined.sweeps(), factor);
}

}  // namespace gridkeel::ml

#include "elementwise/sweep.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include "gridkeel/core/error.hpp"

namespace gridkeel::ml {
namespace {

std::vector<Argument> all_of(std::initializer_list<Argument> inputs,
                             std::initializer_list<MaybeTensor> outputs) {
  std::vector<Argument> arguments(inputs);
  for (const MaybeTensor& output : outputs) arguments.push_back({output});
  return arguments;
}

bool continues(const SweepAxis& faster, const SweepAxis& slower) {
  return std::ranges::equal(faster.strides, slower.strides,
                            [&](Index step, Index stride) { return stride == step * faster.extent; });
}

/// At least one, joined where every tensor allows. The order is that of the last tensor that is broadcast
/// along none, so an output's if there is one.
std::vector<SweepAxis> joined_axes(const std::vector<Index>& extents,
                                   const std::vector<Argument>& arguments) {
  std::vector<SweepAxis> axes;
  for (int axis = -1; axis >= -std::ssize(extents); --axis) {
    SweepAxis next{extents.end()[axis]};
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const ConstTensorView* tensor = arguments[i].tensor;
      if (tensor != nullptr && tensor->rank() >= -axis && tensor->extent(axis) > 1)
        next.strides[i] = tensor->stride(axis);
    }
    if (next.extent > 1) axes.push_back(next);
  }
  for (std::size_t i = arguments.size(); i-- > 0;) {
    const auto stride = [&](const SweepAxis& axis) { return axis.strides[i]; };
    if (std::ranges::count(axes, 0, stride) > 0) continue;
    std::ranges::stable_sort(axes, {}, stride);
    break;
  }
  std::vector<SweepAxis> joined;
  for (const SweepAxis& axis : axes) {
    if (!joined.empty() && continues(joined.back(), axis)) {
      joined.back().extent *= axis.extent;
    } else {
      joined.push_back(axis);
    }
  }
  if (joined.empty()) joined.emplace_back();
  return joined;
}

void set_operands(const std::vector<Argument>& arguments, const SweepAxis& line, Operand* operands) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    operands[i].constant = arguments[i].constant;
    if (const ConstTensorView* tensor = arguments[i].tensor)
      operands[i] = {const_cast<void*>(tensor->data()), tensor->type(), line.strides[i]};
  }
}

}  // namespace

TransformSweep::TransformSweep(const std::vector<Index>& extents, std::initializer_list<Argument> inputs,
                               std::initializer_list<MaybeTensor> outputs) {
  const std::vector<Argument> arguments = all_of(inputs, outputs);
  const std::vector<SweepAxis> axes = joined_axes(extents, arguments);
  set_operands(arguments, axes.front(), operands);
  length = axes.front().extent;
  for (const SweepAxis& axis : std::span(axes).subspan(1)) lines.add(axis);
}

int TransformSweep::line_items(int lead, int run, int item_runs) const {
  bool is_aligned = reinterpret_cast<std::uintptr_t>(operands[lead].data) % wide_bytes == 0;
  for (int axis = 0; axis < lines.rank; ++axis)
    is_aligned = is_aligned && lines.axes[axis].strides[lead] % run == 0;
  const Index items = detail::ceil_div(length + (is_aligned ? 0 : run - 1), Index{run} * item_runs);
  // Whole warps take neighbouring runs, or quarter warps in a short line.
  const Index step = items >= 256 ? 32 : items >= 8 ? 8 : 1;
  if (items > std::numeric_limits<int>::max() - step)
    throw InvalidArgument("a tensor has more than 2^34 elements in a line");
  return static_cast<int>(detail::ceil_div(items, step) * step);
}

FoldSweep::FoldSweep(const std::vector<Index>& extents, std::initializer_list<Argument> inputs,
                     std::initializer_list<MaybeTensor> outputs, int run) {
  const std::vector<Argument> arguments = all_of(inputs, outputs);
  const std::vector<SweepAxis> axes = joined_axes(extents, arguments);
  const auto is_folded = [&](const SweepAxis& axis) {
    return std::ranges::all_of(std::span(axis.strides).subspan(inputs.size()),
                               [](Index stride) { return stride == 0; });
  };
  set_operands(arguments, axes.front(), operands);
  length = axes.front().extent;
  folds_columns = is_folded(axes.front());
  for (const SweepAxis& axis : std::span(axes).subspan(1)) (is_folded(axis) ? folded : kept).add(axis);

  // More runs to an item leave less for the next stage, and fewer keep a GPU busy.
  constexpr Index busy_items = Index{1} << 18, least_runs = 16, most_runs = 64, coalescing_items = 8;
  const Index runs = detail::ceil_div(length, run);
  const Index item_runs = std::clamp(runs * kept.count * folded.count / busy_items, least_runs, most_runs);
  line_items = runs;
  if (folds_columns) {
    line_items = detail::ceil_div(runs, item_runs);
    if (line_items > 1 || folded.count > 1)
      line_items = std::min(runs, detail::ceil_div(line_items, coalescing_items) * coalescing_items);
  }
  part_lines = detail::ceil_div(item_runs, detail::ceil_div(runs, line_items));
  parts = detail::ceil_div(folded.count, part_lines);
}

FoldSweep::Remainder FoldSweep::remainder(int operand, const ConstTensorView& output, float* partials) const {
  std::vector<Index> extents, output_strides, partial_strides;
  const auto add_axis = [&](Index extent, Index output_stride, Index partial_stride) {
    if (extent == 1) return;
    extents.push_back(extent);
    output_strides.push_back(output_stride);
    partial_strides.push_back(partial_stride);
  };
  Index stride = partial_count();
  for (int axis = kept.rank - 1; axis >= 0; --axis) {
    stride /= kept.axes[axis].extent;
    add_axis(kept.axes[axis].extent, kept.axes[axis].strides[operand], stride);
  }
  if (!folds_columns) add_axis(length, operands[operand].step, 1);
  const Index left = folds_columns ? parts * line_items : parts;
  TensorView target = reshaped(output, extents, output_strides);
  if (left > 1) target = with_unit_axes(target, 1);
  add_axis(left, 0, folds_columns ? 1 : length);
  return {target, {partials, ElementType::float32, output.space(), extents, partial_strides}};
}

}  // namespace gridkeel::ml

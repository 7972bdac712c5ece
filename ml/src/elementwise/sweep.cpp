#include "elementwise/sweep.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include "gridkeel/core/error.hpp"
#include "tensor/joining.hpp"

namespace gridkeel::ml {
namespace {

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
  return join_neighbours(axes, continues);
}

}  // namespace

Sweep::Sweep(const std::vector<Index>& extents, std::initializer_list<Argument> inputs,
             const std::vector<MaybeTensor>& outputs) {
  std::vector<Argument> arguments(inputs);
  for (const MaybeTensor& output : outputs) arguments.push_back({output});
  const std::vector<SweepAxis> axes = joined_axes(extents, arguments);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    operands[i].constant = arguments[i].constant;
    if (const ConstTensorView* tensor = arguments[i].tensor)
      operands[i] = {const_cast<void*>(tensor->data()), tensor->type(), axes.front().strides[i]};
  }
  length = axes.front().extent;
  for (const SweepAxis& axis : std::span(axes).subspan(1)) lines.add(axis);
}

Index Sweep::line_runs(int lead, int run) const {
  bool is_aligned = reinterpret_cast<std::uintptr_t>(operands[lead].data) % wide_bytes == 0;
  for (int axis = 0; axis < lines.rank; ++axis)
    is_aligned = is_aligned && lines.axes[axis].strides[lead] % run == 0;
  return detail::ceil_div(length + (is_aligned ? 0 : run - 1), run);
}

int Sweep::line_items(int lead, int run, int item_runs) const {
  const Index items = detail::ceil_div(line_runs(lead, run), item_runs);
  // Whole warps take neighbouring runs, or quarter warps in a short line.
  const Index step = items >= 256 ? 32 : items >= 8 ? 8 : 1;
  return checked_items(detail::ceil_div(items, step) * step);
}

int checked_items(Index line_items) {
  if (line_items > std::numeric_limits<int>::max())
    throw InvalidArgument("a tensor has a line of over 32 GiB");
  return static_cast<int>(line_items);
}

}  // namespace gridkeel::ml

#include "elementwise/joined_lines.hpp"

#include "tensor/copy.hpp"

namespace gridkeel::ml {
namespace {

/// How many lines become one.
Index lines_to_join(const Sweep& sweep, int run) {
  // Below that, the launches that it adds cost more than it saves.
  constexpr Index least_elements = Index{1} << 19, least_length = 1024, least_lines = 8;
  if (sweep.lines.rank != 1 || sweep.length % run == 0 || sweep.length * sweep.lines.count < least_elements)
    return 1;
  for (int i = 0; i < most_operands; ++i) {
    const Index stride = sweep.lines.axes[0].strides[i];
    if (stride != 0 && stride != sweep.length * sweep.operands[i].step) return 1;
  }
  const Index lines = run * detail::ceil_div(least_length, run * sweep.length);
  return sweep.lines.count >= least_lines * lines ? lines : 1;
}

}  // namespace

JoinedLines::JoinedLines(const Device& device, const Sweep& sweep, int inputs, int run) : sweeps_{sweep} {
  const Index lines = lines_to_join(sweep, run);
  if (lines == 1) return;
  const SweepAxis& across = sweep.lines.axes[0];
  Sweep& joined = sweeps_.front();
  for (int i = 0; i < inputs; ++i) {
    Operand& input = joined.operands[i];
    if (across.strides[i] != 0 || input.step == 0) continue;
    const std::vector<Index> extents{lines, sweep.length};
    const TensorView copies = copies_.emplace_back(ScratchTensor::packed(device, input.type, extents)).view();
    copy_elements(device, {input.data, input.type, device.space(), extents, {0, input.step}}, copies);
    input = {copies.data(), input.type, 1};
  }
  joined.lines = {};
  Sweep rest = joined;
  SweepAxis axis{across.extent / lines};
  for (int i = 0; i < most_operands; ++i) {
    axis.strides[i] = lines * across.strides[i];
    Operand& operand = rest.operands[i];
    if (axis.strides[i] != 0)
      operand.data = element_address(operand.data, operand.type, axis.extent * axis.strides[i]);
  }
  joined.length *= lines;
  joined.lines.add(axis);
  rest.length *= across.extent % lines;
  if (rest.length > 0) sweeps_.push_back(rest);
}

}  // namespace gridkeel::ml

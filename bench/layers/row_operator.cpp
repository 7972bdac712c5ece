#include "layers/row_operator.hpp"

#include <algorithm>

#include "gridkeel/reference/compare.hpp"
#include "verify/worse.hpp"

namespace gridkeel::bench {
namespace {

constexpr Turns turns{.rounds = 5, .turn_ms = 4};
constexpr Index sampled_elements = Index{1} << 16;

std::vector<Index> extents_of(const Operand& operand, Index rows) {
  std::vector<Index> extents = operand.extents;
  if (!operand.shared) extents.insert(extents.begin(), rows);
  return extents;
}

Views views_of(const std::vector<Tensor>& tensors) {
  Views views;
  for (const Tensor& tensor : tensors) views.push_back(tensor.view());
  return views;
}

struct Operands {
  Operands(const Device& device, const RowOperator& op) {
    for (const Operand& input : op.inputs) {
      const std::vector<Index> extents = extents_of(input, op.rows);
      inputs.push_back(is_integer(input.type) ? Tensor(device, input.type, extents, input.placement)
                                              : random_tensor(device, input.type, extents, inputs.size() + 1,
                                                              input.deviation, input.placement));
    }
    for (const Operand& output : op.outputs) {
      outputs.emplace_back(device, output.type, extents_of(output, op.rows), output.placement);
    }
    if (op.prepare) op.prepare(device, views_of(inputs));
  }

  std::function<void()> call(const Device& device, const RowOperator& op) const {
    return [&, in = views_of(inputs), out = views_of(outputs)] { op.run(device, in, out); };
  }

  std::vector<Tensor> inputs, outputs;
};

/// A few rows an odd step apart, the last among them.
ml::TensorView sampled(const RowOperator& op, const Operand& operand, const Tensor& tensor) {
  if (operand.shared) return tensor.view();
  const Index wanted = std::clamp<Index>(sampled_elements / count_of(op.inputs[0].extents), 2, 64);
  const Index step = op.rows / wanted | 1, count = detail::ceil_div(op.rows, step);
  const ml::TensorView first = tensor.view().window(0, (op.rows - 1) % step, 1);
  std::vector<Index> strides(first.rank());
  for (int axis = 0; axis < first.rank(); ++axis) strides[axis] = tensor.view().stride(axis);
  strides[0] *= step;
  return {first.data(), first.type(), first.space(), extents_of(operand, count), strides};
}

void zero_unsampled_rows(const Device& device, const RowOperator& op, std::vector<Tensor>& inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Operand& input = op.inputs[i];
    if (input.shared) continue;
    Tensor sparse(device, input.type, extents_of(input, op.rows), input.placement);
    set_zero(device, sparse.bytes());
    ml::convert(device, sampled(op, input, inputs[i]), sampled(op, input, sparse));
    inputs[i] = std::move(sparse);
  }
}

double check(const Device& device, const RowOperator& op) {
  Operands operands(device, op);
  // A shared output then follows from the sample alone.
  if (std::ranges::any_of(op.outputs, &Operand::shared)) zero_unsampled_rows(device, op, operands.inputs);
  std::vector<Values> inputs(op.inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i] = to_host(device, sampled(op, op.inputs[i], operands.inputs[i]));
  }
  operands.call(device, op)();
  const std::vector<Values> expected = op.formula(inputs);
  double error = 0;
  for (std::size_t i = 0; i < op.outputs.size(); ++i) {
    const Tensor& output = operands.outputs[i];
    const Values found = to_host(device, sampled(op, op.outputs[i], output));
    error = apps::worse(error, reference::relative_error(found, expected.at(i)));
    if (!is_integer(output.view().type())) error = if_finite(device, output.view(), error);
  }
  return error;
}

}  // namespace

double max_error_of(ml::ElementType type) {
  return type == ml::ElementType::float32 ? 1e-5 : type == ml::ElementType::float16 ? 1e-3 : 4e-3;
}

void fill(const Device& device, const ml::TensorView& tensor, float value) {
  const Buffer<float> values = upload(device, std::vector<float>(tensor.size(), value));
  ml::convert(device, values, {tensor.data(), tensor.type(), tensor.space(), {tensor.size()}});
}

Measurement measure_streaming(const Device& device, const RowOperator& op, SpeedUnit unit, double max_error) {
  const double error = check(device, op);
  if (!(error <= max_error)) return {.error = error};
  Operands operands(device, op);
  Index bytes = 0;
  Span<std::byte> largest;
  for (std::vector<Tensor>* tensors : {&operands.inputs, &operands.outputs}) {
    for (Tensor& tensor : *tensors) {
      bytes += tensor.bytes().size();
      if (tensor.bytes().size() > largest.size()) largest = tensor.bytes();
    }
  }
  const auto [ms, speed, copy_speed] =
      time_beside_copy(device, operands.call(device, op), bytes, largest, turns);
  if (unit == SpeedUnit::gigabytes_a_second)
    return {speed, "GB/s", error, {{"ms", ms}, {"copy_gb_s", copy_speed}}};
  return {speed / copy_speed, "x", error, {{"ms", ms}, {"gb_s", speed}, {"copy_gb_s", copy_speed}}};
}

Workload streaming_workload(const std::string& id, const RowOperator& op, SpeedUnit unit) {
  const double max_error = max_error_of(op.inputs[0].type);
  return {id, max_error,
          [=](const Device& device) { return measure_streaming(device, op, unit, max_error); }};
}

}  // namespace gridkeel::bench

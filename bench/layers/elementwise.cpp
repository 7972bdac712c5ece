// A value is the bytes read and written a second, over those of a copy. A backward pass is checked against
// differences of the forward formula.

#include "gridkeel/ml/elementwise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "layers/row_operator.hpp"

namespace gridkeel::bench {
namespace {

using ml::Activation;
using ml::ElementType;
using Call = decltype(RowOperator::run);

constexpr Index elements = Index{1} << 27, columns = 8192, awkward_columns = 1001;

struct Elementwise {
  std::vector<Operand> inputs;
  /// One element of the result from one of each input.
  std::function<double(const Values&)> formula;
  /// The backward pass has the result's gradient as its last input, and an output for each of the others.
  Call forward, backward;
  /// Without this, its only input is that gradient.
  bool backward_reads_inputs = true;
};

/// Element i of each of the first `count` inputs, which repeat if they are short.
void gather(const std::vector<Values>& inputs, std::size_t count, std::size_t i, Values& arguments) {
  for (std::size_t k = 0; k < count; ++k) arguments[k] = inputs[k][i % inputs[k].size()];
}

RowOperator forward_pass(const Elementwise& op) {
  const auto formula = [=](const std::vector<Values>& in) {
    Values y(in[0].size()), arguments(in.size());
    for (std::size_t i = 0; i < y.size(); ++i) {
      gather(in, in.size(), i, arguments);
      y[i] = op.formula(arguments);
    }
    return std::vector<Values>{y};
  };
  return {elements / op.inputs[0].extents[0], op.inputs, {op.inputs[0]}, op.forward, formula};
}

/// The step leads away from zero, and down at zero: to the side of each kink whose slope PyTorch takes.
double slope(const Elementwise& op, Values& arguments, std::size_t k) {
  const double here = arguments[k], step = here > 0 ? 1e-7 : -1e-7;
  arguments[k] = here + step;
  const double ahead = op.formula(arguments);
  arguments[k] = here;
  return (ahead - op.formula(arguments)) / step;
}

RowOperator backward_pass(const Elementwise& op) {
  const auto formula = [=](const std::vector<Values>& in) {
    const Values& y_gradient = in.back();
    std::vector<Values> gradients;
    gradients.reserve(op.inputs.size());
    for (const Operand& input : op.inputs) {
      gradients.emplace_back(input.shared ? count_of(input.extents) : std::ssize(y_gradient));
    }
    Values arguments(op.inputs.size());
    for (std::size_t i = 0; i < y_gradient.size(); ++i) {
      gather(in, in.size() - 1, i, arguments);
      for (std::size_t k = 0; k < gradients.size(); ++k) {
        gradients[k][i % gradients[k].size()] += y_gradient[i] * slope(op, arguments, k);
      }
    }
    return gradients;
  };
  std::vector<Operand> inputs = op.backward_reads_inputs ? op.inputs : std::vector<Operand>{};
  inputs.push_back(op.inputs[0]);
  return {elements / op.inputs[0].extents[0], inputs, op.inputs, op.backward, formula};
}

/// With ActivationOptions' defaults.
double activated(Activation activation, double x) {
  switch (activation) {
    case Activation::none:
      break;
    case Activation::relu:
      return std::max(x, 0.0);
    case Activation::gelu:
      return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    case Activation::gelu_tanh:
      return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
    case Activation::swish:
      return x / (1 + std::exp(-x));
    case Activation::leaky_relu:
      return x > 0 ? x : 0.01 * x;
    case Activation::elu:
      return x > 0 ? x : std::expm1(x);
    case Activation::mish:
      return x * std::tanh(std::log1p(std::exp(x)));
    case Activation::softplus:
      return std::log1p(std::exp(x));
    case Activation::sigmoid:
      return 1 / (1 + std::exp(-x));
    case Activation::hard_sigmoid:
      return std::clamp(x / 6 + 0.5, 0.0, 1.0);
    case Activation::tanh:
      return std::tanh(x);
  }
  return x;
}

Elementwise sum(const Operand& a, const Operand& b) {
  return {{a, b},
          [](const Values& x) { return x[0] + x[1]; },
          [](const Device& on, const Views& in, const Views& out) { ml::add(on, in[0], in[1], out[0]); },
          [](const Device& on, const Views& in, const Views& out) {
            ml::add_backward(on, in[0], {out[0], out[1]});
          },
          false};
}

Elementwise product(const Operand& a) {
  return {{a, a},
          [](const Values& x) { return x[0] * x[1]; },
          [](const Device& on, const Views& in, const Views& out) { ml::multiply(on, in[0], in[1], out[0]); },
          [](const Device& on, const Views& in, const Views& out) {
            ml::multiply_backward(on, in[0], in[1], in[2], {out[0], out[1]});
          }};
}

Elementwise activation_of(Activation kind, const Operand& a) {
  return {{a},
          [=](const Values& x) { return activated(kind, x[0]); },
          [=](const Device& on, const Views& in, const Views& out) { ml::activate(on, kind, in[0], out[0]); },
          [=](const Device& on, const Views& in, const Views& out) {
            ml::activate_backward(on, kind, in[0], in[1], out[0]);
          }};
}

Elementwise gated(Activation kind, const Operand& a) {
  return {{a, a},
          [=](const Values& x) { return activated(kind, x[0]) * x[1]; },
          [=](const Device& on, const Views& in, const Views& out) {
            ml::gated_unit(on, kind, in[0], in[1], out[0]);
          },
          [=](const Device& on, const Views& in, const Views& out) {
            ml::gated_unit_backward(on, kind, in[0], in[1], in[2], {out[0], out[1]});
          }};
}

Elementwise dynamic_tanh(const Operand& a) {
  const Operand alpha{ElementType::float32, {1}, true}, parameter{a.type, a.extents, true};
  return {{a, alpha, parameter, parameter},
          [](const Values& x) { return x[2] * std::tanh(x[1] * x[0]) + x[3]; },
          [](const Device& on, const Views& in, const Views& out) {
            ml::dynamic_tanh(on, in[0], {in[1], in[2], in[3]}, out[0]);
          },
          [](const Device& on, const Views& in, const Views& out) {
            ml::dynamic_tanh_backward(on, in[0], {in[1], in[2], in[3]}, in[4],
                                      {out[0], out[1], out[2], out[3]});
          }};
}

}  // namespace

std::vector<Workload> elementwise_workloads() {
  const Operand bf16{ElementType::bfloat16, {columns}}, half{ElementType::float16, {columns}},
      single{ElementType::float32, {columns}};
  const auto shifted = [&](Index shift) { return Operand{bf16.type, {columns}, false, {.shift = shift}}; };
  const std::pair<std::string, Elementwise> operators[] = {
      {"add", sum(bf16, bf16)},
      {"multiply", product(bf16)},
      {"relu", activation_of(Activation::relu, bf16)},
      {"leaky_relu", activation_of(Activation::leaky_relu, bf16)},
      {"elu", activation_of(Activation::elu, bf16)},
      {"gelu", activation_of(Activation::gelu, bf16)},
      {"gelu_tanh", activation_of(Activation::gelu_tanh, bf16)},
      {"swish", activation_of(Activation::swish, bf16)},
      {"mish", activation_of(Activation::mish, bf16)},
      {"softplus", activation_of(Activation::softplus, bf16)},
      {"sigmoid", activation_of(Activation::sigmoid, bf16)},
      {"hard_sigmoid", activation_of(Activation::hard_sigmoid, bf16)},
      {"tanh", activation_of(Activation::tanh, bf16)},
      {"dynamic_tanh", dynamic_tanh(bf16)},
      {"swiglu", gated(Activation::swish, bf16)},
      {"geglu", gated(Activation::gelu, bf16)},
      {"add.float", sum(single, single)},
      {"gelu.float", activation_of(Activation::gelu, single)},
      {"gelu.half", activation_of(Activation::gelu, half)},
      {"swiglu.half", gated(Activation::swish, half)},
      {"add.row", sum(bf16, {bf16.type, {columns}, true})},
      {"add.awkward", sum({bf16.type, {awkward_columns}}, {bf16.type, {awkward_columns}, true})},
      {"add.unaligned", sum(shifted(1), shifted(2))},
      {"gelu.unaligned", activation_of(Activation::gelu, shifted(1))}};
  std::vector<Workload> workloads;
  for (const auto& [name, op] : operators) {
    workloads.push_back(streaming_workload("elementwise." + name, forward_pass(op)));
    workloads.push_back(streaming_workload("elementwise." + name + ".backward", backward_pass(op)));
  }
  return workloads;
}

}  // namespace gridkeel::bench

// Activations far out, near 0, at their kinks and at NaN, and elementwise operators on shared memory.

#include <algorithm>
#include <cmath>

#include "gridkeel/ml/elementwise.hpp"
#include "layers/checks.hpp"

namespace gridkeel::testing {
namespace {

/// The operators whose first input goes through an activation.
Operators curves() {
  Operators chosen = operators();
  std::erase_if(
      chosen, [](const Operator* op) { return op->function != "activate" && op->function != "gated_unit"; });
  return chosen;
}

Case at(const Operator* op, Type type, const Values& x) {
  return {.op = op, .type = type, .shape = {std::ssize(x)}, .values = {{0, x}}};
}

bool is_nan(double value) { return std::isnan(value); }

TEST_CASE("activations and their slopes are accurate from 1e-30 to 1e4, and at their kinks") {
  const Device device = GENERATE(all_kernels());
  Values x;
  for (const double kink : {0.0, 1.5, 3.0, 4.0, 20.0, 87.0, 88.5, 89.0, 100.0})
    x.insert(x.end(), {kink, -kink});
  for (int step = -800; step <= 106; step += step < -80 ? 8 : 1) {
    x.insert(x.end(), {std::exp2(step / 8.0), -std::exp2(step / 8.0)});
  }
  for (const Operator* op : curves()) {
    for (const Type type : layer_types) check(device, at(op, type, x));
  }
}

TEST_CASE("at 100 and -100, activations and their slopes have reached their limits") {
  const Device device = GENERATE(all_kernels());
  const auto to_the_last_bits = [](const Array& array) {
    Expected expected = allowing(array);
    for (Index i = 0; i < array.size(); ++i) expected.errors[i] = 0x1p-20 * std::abs(array[i].value) + 1e-20;
    return expected;
  };
  for (const Operator* op : curves()) {
    for (const Type type : layer_types) {
      CAPTURE(device, op->function, op->variant, name_of(type));
      const Case chosen = at(op, type, {100, -100});
      const Outcome found = check(device, chosen);
      const Trial trial(device, chosen);
      check_close("y", found.result, to_the_last_bits(trial.expected), type);
      check_close("the slope", found.gradients[0], to_the_last_bits(trial.expected_gradients()[0]), type);
    }
  }
  for (const char* name : {"softplus", "mish"}) {
    Case chosen = at(&operator_named("activate", name), Type::float32, {100, -100});
    chosen.gradient = {1, 1};
    const Outcome found = check(device, chosen);
    check_close(name, found.result, {{100, 0}, {1e-4, 1e-37}}, Type::float32);
    check_close("the slope", found.gradients[0], {{1, 0}, {1e-6, 1e-37}}, Type::float32);
  }
}

TEST_CASE("softplus does not overflow below a high threshold") {
  const Device device = GENERATE(all_kernels());
  const Operator op = activation_operator("high softplus", ml::Activation::softplus, {.threshold = 1000});
  check(device, at(&op, Type::float32, {-100, 25, 80, 100, 500}));
}

TEST_CASE("activations give NaN for NaN, and so do the slopes of the smooth ones") {
  const Device device = GENERATE(all_kernels());
  Operators chosen = curves();
  chosen.push_back(&operator_named("dynamic_tanh"));
  for (const Operator* op : chosen) {
    const auto named = [&](const char* word) { return op->variant.find(word) != std::string::npos; };
    const bool piecewise = named("none") || named("hard") || (named("elu") && !named("gelu"));
    for (const Type type : layer_types) {
      CAPTURE(device, op->function, op->variant, name_of(type));
      const Trial trial(device, at(op, type, Values(19, not_a_number)));
      op->forward(trial.forward_call());
      CHECK(std::ranges::all_of(trial.result->read(), is_nan));
      op->backward(trial.backward_call());
      if (!piecewise) CHECK(std::ranges::all_of(trial.gradients[0]->read(), is_nan));
    }
  }
}

TEST_CASE("a gated unit's gate and value may be the halves of one tensor, and so may their gradients") {
  const Device device = GENERATE(all_kernels());
  const Operator& op = operator_named("gated_unit");
  const Index rows = 5, width = GENERATE(3, 64, 1001);
  const auto joined = [&](const Values& left, const Values& right) {
    Values both;
    for (Index row = 0; row < rows; ++row) {
      for (const Values* half : {&left, &right})
        both.insert(both.end(), half->begin() + row * width, half->begin() + (row + 1) * width);
    }
    return both;
  };
  const auto halves = [&](const Tensor& both) {
    return Views{both.view().window(1, 0, width), both.view().window(1, width, width)};
  };
  for (const Type type : layer_types) {
    CAPTURE(device, name_of(type), width);
    const Trial trial(device, {&op, type, {rows, width}});
    const Layout packed{Spacing::packed};
    const Tensor x(device, type, {rows, 2 * width},
                   joined(trial.inputs[0]->values(), trial.inputs[1]->values()), packed);
    const Tensor by_x(device, type, {rows, 2 * width}, {}, packed);
    op.forward({device, halves(x), trial.result->view()});
    op.backward({device, halves(x), trial.result_gradient->view(), halves(by_x)});
    check_close("y", trial.result->read(), allowing(trial.expected), type);
    const Arrays by = trial.expected_gradients();
    const Expected gate = allowing(by[0]), value = allowing(by[1]);
    check_close("the gradients", by_x.read(),
                {joined(gate.values, value.values), joined(gate.errors, value.errors)}, type);
  }
}

TEST_CASE("a tensor may be added to itself and multiplied by itself in place") {
  const Device device = GENERATE(all_kernels());
  for (const Type type : layer_types) {
    Values values = Random(1).whole(3001, -4, 4);
    const Tensor x(device, type, {3001}, values);
    ml::add(device, x.view(), x.view(), x.view());
    ml::multiply(device, x.view(), x.view(), x.view());
    for (double& value : values) value = 4 * value * value;
    check_equal(x.read(), values);
  }
}

}  // namespace
}  // namespace gridkeel::testing

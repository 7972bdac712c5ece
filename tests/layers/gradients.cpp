// The table's gradients against finite differences, and apart from each other.

#include <cmath>

#include "layers/checks.hpp"

namespace gridkeel::testing {
namespace {

/// Central differences of the reference's result, weighted by the trial's gradient by it.
Values finite_differences(const Case& chosen, const Trial& trial, std::size_t input) {
  constexpr double step = 1e-6;
  const Values weights = trial.result_gradient->values();
  Problem problem = trial.problem;
  Values slopes;
  for (exact::Inexact& x : problem.in[input].values) {
    const double middle = x.value;
    x.value = middle + step;
    const Array above = expect_result(*chosen.op, problem, chosen.reduction);
    x.value = middle - step;
    const Array below = expect_result(*chosen.op, problem, chosen.reduction);
    x.value = middle;
    double rise = 0;
    for (Index i = 0; i < above.size(); ++i) rise += weights[i] * (above[i].value - below[i].value);
    slopes.push_back(rise / (2 * step));
  }
  return slopes;
}

TEST_CASE("each gradient meets finite differences of the reference's forward pass") {
  const Device device = GENERATE(all_kernels());
  for (const Case& chosen : cases_of(operators(), {{6, 4}, {2, 3, 5}}, {Type::float32})) {
    const Operator& op = *chosen.op;
    // Its kinks lie closer together than finite differences can step.
    if (op.variant == "of the most bins") continue;
    CAPTURE(device, op.function, op.variant, chosen.shape, chosen.reduction);
    const Trial trial(device, chosen);
    op.backward(trial.backward_call());
    const Arrays formulas = trial.expected_gradients();
    for (std::size_t input = 0; input < op.inputs.size(); ++input) {
      if (!op.inputs[input].has_gradient) continue;
      CAPTURE(op.inputs[input].name);
      const Expected formula = allowing(formulas[input]);
      Expected differences{finite_differences(chosen, trial, input), {}};
      // The softmaxes' formulas start from a result that was rounded to float.
      const double tolerance = op.kept == Kept::result ? 1e-6 : 2e-8;
      for (const double slope : differences.values)
        differences.errors.push_back(tolerance * (1 + std::abs(slope)));
      check_close("the reference", formula.values, differences, Type::float64);
      for (std::size_t i = 0; i < formula.errors.size(); ++i) differences.errors[i] += formula.errors[i];
      check_close("the library", trial.gradients[input]->read(), differences, Type::float32);
    }
  }
}

TEST_CASE("any gradient may be left out, and any may be the only one") {
  const Device device = GENERATE(all_kernels());
  std::vector<Case> cases;
  for (Case chosen : cases_of(operators(), {{6, 21}, {2, 520}})) {
    const std::vector<Input>& inputs = chosen.op->inputs;
    std::vector<unsigned> bits;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].has_gradient) bits.push_back(1U << i);
    }
    // A function with one gradient has no way to leave it out.
    if (bits.size() < 2) continue;
    std::vector<unsigned> choices{0};
    for (const unsigned bit : bits) {
      choices.push_back(~bit);
      if (bits.size() > 2) choices.push_back(bit);
    }
    for (const unsigned wanted : choices) {
      chosen.wanted = wanted;
      cases.push_back(chosen);
    }
  }
  check_all(device, cases, 5);
}

}  // namespace
}  // namespace gridkeel::testing

#include "layers/checks.hpp"

#include <algorithm>
#include <cmath>

namespace gridkeel::testing {
namespace {

/// The library takes other steps than the reference, in another order.
constexpr double slack = 2;
/// A GPU may flush what is less to zero.
constexpr double least_normal = 0x1p-126;

bool reduces(const Operator& op, Reduction reduction) {
  return op.result == Result::terms && reduction != Reduction::none;
}

exact::Inexact divisor_of(const Operator& op, const Problem& problem, Reduction reduction) {
  const Extents terms = op.result_shape(problem.shape);
  if (reduction == Reduction::mean) {
    return op.mean_divisor ? op.mean_divisor(problem) : static_cast<double>(count_of(terms));
  }
  return reduction == Reduction::batch_mean && !terms.empty() ? static_cast<double>(terms[0]) : 1;
}

std::optional<ml::TensorView> view_of(const std::optional<Tensor>& tensor) {
  return tensor ? std::optional(tensor->view()) : std::nullopt;
}

/// Runs a pass, hands back what it wrote, and checks that it would write the same bits again.
std::vector<Values> run_pass(const std::function<void()>& pass, const std::vector<const Tensor*>& written,
                             bool repeatable) {
  pass();
  std::vector<Values> values;
  std::vector<std::vector<std::uint8_t>> bits;
  for (const Tensor* tensor : written) {
    values.push_back(tensor ? tensor->read() : Values{});
    bits.push_back(tensor && repeatable ? tensor->bytes() : std::vector<std::uint8_t>{});
  }
  if (!repeatable) return values;
  pass();
  bool same_bits_twice = true;
  for (std::size_t i = 0; i < written.size(); ++i)
    same_bits_twice &= !written[i] || written[i]->bytes() == bits[i];
  CHECK(same_bits_twice);
  return values;
}

std::vector<Values> check_backward(const Case& chosen, const Trial& trial) {
  const Operator& op = *chosen.op;
  const bool in_place = chosen.overwritten && op.backward_in_place;
  Call call = trial.backward_call();
  std::vector<const Tensor*> written;
  written.reserve(trial.gradients.size());
  for (const auto& gradient : trial.gradients) written.push_back(gradient ? &*gradient : nullptr);
  if (in_place) {
    call.by[0] = call.out;
    written[0] = &*trial.result_gradient;
  }
  std::vector<Values> found = run_pass([&] { op.backward(call); }, written, !in_place);
  const Arrays expected = trial.expected_gradients();
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (written[i])
      check_within(op.inputs[i].name, found[i], allowing(expected[i]), written[i]->view().type());
  }
  if (!in_place) CHECK(trial.result_gradient->untouched());
  return found;
}

}  // namespace

Trial::Trial(const Device& device, const Case& chosen)
    : problem{chosen.type, chosen.shape}, expected(Extents{}), device_(device), case_(chosen) {
  const Operator& op = *chosen.op;
  Random random(chosen.seed);
  const auto type_of = [&](Role role) {
    if (role == Role::labels) return random.coin() ? Type::int32 : Type::int64;
    const bool floats = chosen.floats == Floats::all || (chosen.floats == Floats::some && random.coin());
    return role == Role::state || (role == Role::parameter && floats) ? Type::float32 : chosen.type;
  };
  const auto make = [&](Role role, const Extents& extents, const Values& values, bool written) {
    Layout layout = random.pick(chosen.layouts);
    if (written) layout.repeated.reset();
    return Tensor(device, type_of(role), extents, values, layout);
  };
  for (int i = 0; i < std::ssize(op.inputs); ++i) {
    const Input& input = op.inputs[i];
    const Extents extents = input.shape(chosen.shape);
    const Values values = chosen.values.contains(i) ? chosen.values.at(i)
                                                    : input.domain(random, count_of(extents), chosen.shape);
    inputs.emplace_back();
    if (input.given)
      inputs[i] = make(input.role, extents, values, chosen.overwritten == i || input.role == Role::state);
    problem.in.emplace_back(extents, input.given ? inputs[i]->values() : values);
    gradients.emplace_back();
    if (input.has_gradient && (chosen.wanted >> i & 1) != 0)
      gradients[i] = make(input.gradient_role.value_or(input.role), extents, {}, true);
  }

  expected = expect_result(op, problem, chosen.reduction);
  const Role role = op.result == Result::tensor ? Role::data : Role::parameter;
  const bool one_number = op.result == Result::number || reduces(op, chosen.reduction);
  const Extents extents = one_number && random.coin() ? Extents{1} : expected.shape;
  result = make(role, extents, {}, true);
  const Values drawn = one_number ? random.uniform(1, -3, -0.5) : random.uniform(expected.size());
  result_gradient =
      make(role, extents, chosen.gradient.empty() ? drawn : chosen.gradient, chosen.overwritten.has_value());
  if (op.kept == Kept::result) kept_result = make(role, extents, allowing(expected).values, false);
}

Call Trial::forward_call() const {
  Call call{device_, {}, result->view(), {}, case_.reduction};
  for (const auto& input : inputs) call.in.push_back(view_of(input));
  return call;
}

Call Trial::backward_call() const {
  Call call = forward_call();
  call.out = result_gradient->view();
  if (kept_result) call.in[0] = kept_result->view();
  for (const auto& gradient : gradients) call.by.push_back(view_of(gradient));
  return call;
}

bool Trial::untouched() const {
  const auto intact = [](const std::optional<Tensor>& tensor) { return !tensor || tensor->untouched(); };
  return std::ranges::all_of(inputs, intact) && std::ranges::all_of(gradients, intact) && intact(result) &&
         intact(result_gradient) && intact(kept_result);
}

Arrays Trial::expected_gradients() const {
  const Operator& op = *case_.op;
  Array gradient(expected.shape, result_gradient->values());
  if (reduces(op, case_.reduction)) {
    gradient[0] = gradient[0] / divisor_of(op, problem, case_.reduction);
    gradient = broadcast(gradient, op.result_shape(problem.shape));
  }
  if (!kept_result) return op.reference_backward(problem, gradient);
  return op.reference_backward({problem.type, problem.shape, {Array(expected.shape, kept_result->values())}},
                               gradient);
}

Array expect_result(const Operator& op, const Problem& problem, Reduction reduction) {
  Array result = op.reference(problem);
  if (!reduces(op, reduction)) return result;
  result = sum_to(result, {});
  result[0] = result[0] / divisor_of(op, problem, reduction);
  return result;
}

Expected allowing(const Array& array) {
  Expected expected{Values(array.size()), Values(array.size())};
  for (Index i = 0; i < array.size(); ++i) {
    expected.values[i] = array[i].value;
    expected.errors[i] = slack * array[i].error + least_normal;
  }
  return expected;
}

void check_within(const char* what, const Values& actual, Expected expected, Type type) {
  for (std::size_t i = 0; i < std::min(actual.size(), expected.values.size()); ++i) {
    if (!std::isinf(actual[i])) continue;
    const double farthest = expected.values[i] + std::copysign(expected.errors[i], actual[i]);
    if (rounded(type, farthest) == actual[i]) expected.values[i] = actual[i];
  }
  check_close(what, actual, expected, type);
}

Outcome check(const Device& device, const Case& chosen) {
  const Operator& op = *chosen.op;
  CAPTURE(device, op.function, op.variant, name_of(chosen.type), chosen.shape, chosen.reduction,
          chosen.floats, chosen.layouts, chosen.wanted, chosen.overwritten.value_or(-1), chosen.seed);
  const Trial trial(device, chosen);
  Outcome outcome{{}, check_backward(chosen, trial)};

  Call call = trial.forward_call();
  const Tensor& result = chosen.overwritten ? *trial.inputs[*chosen.overwritten] : *trial.result;
  call.out = result.view();
  outcome.result = run_pass([&] { op.forward(call); }, {&result}, !chosen.overwritten)[0];
  check_within("the result", outcome.result, allowing(trial.expected), call.out.type());

  bool inputs_are_untouched = !trial.kept_result || trial.kept_result->untouched();
  for (const auto& input : trial.inputs)
    inputs_are_untouched &= !input || &*input == &result || input->untouched();
  CHECK(inputs_are_untouched);
  return outcome;
}

void check_all(const Device& device, const std::vector<Case>& cases, Index share) {
  REQUIRE(!cases.empty());
  for (const Case& chosen : thinned(device, cases, share)) check(device, chosen);
}

Operators operators(bool general_only) {
  Operators chosen;
  for (const Operator& op : all_operators()) {
    if (!general_only || op.variant.empty()) chosen.push_back(&op);
  }
  return chosen;
}

std::vector<Case> cases_of(const Operators& chosen, const std::vector<Extents>& shapes,
                           const std::vector<Type>& types) {
  Random random(chosen.size() + shapes.size());
  std::vector<Case> cases;
  for (const Operator* op : chosen) {
    for (const Extents& shape : shapes) {
      const std::optional<Extents> fitted = op->fit(shape);
      if (!fitted) continue;
      for (const Type type : types) {
        cases.push_back({op, type, *fitted, random.pick(all_reductions),
                         random.pick<Floats>({Floats::none, Floats::all, Floats::some})});
        cases.back().seed = random.between(0, 1'000'000);
      }
    }
  }
  return cases;
}

}  // namespace gridkeel::testing

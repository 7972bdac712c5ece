// Cross-entropy's masks and labels, and its fusion with a linear layer.

#include <algorithm>
#include <cmath>

#include "layers/checks.hpp"

namespace gridkeel::testing {
namespace {

constexpr double ignored = -100;

TEST_CASE("logits that are all -infinity but the label's give a loss and a gradient of 0") {
  const Device device = GENERATE(all_kernels());
  const Index classes = GENERATE_COPY(1, 3, 1000, is_gpu(device) ? 262'145 : 2049);
  const std::vector<Index> places{0, classes / 2, classes - 1};
  const Values peaks{3.7, -250, 0};
  Values logits(3 * classes, -infinity), one_hot(3 * classes, 0);
  for (Index row = 0; row < 3; ++row) {
    logits[row * classes + places[row]] = peaks[row];
    one_hot[row * classes + places[row]] = 1;
  }
  for (const Type type : layer_types) {
    for (const bool labelled : {true, false}) {
      CAPTURE(device, classes, name_of(type), labelled);
      const Outcome found = check(
          device, {.op = &operator_named("cross_entropy", labelled ? "plain" : "of probabilities"),
                   .type = type,
                   .shape = {3, classes},
                   .floats = Floats::all,
                   .wanted = 1,
                   .values = {{0, logits}, {1, labelled ? Values(places.begin(), places.end()) : one_hot}}});
      check_equal(found.result, {0, 0, 0});
      check_close("the gradient", found.gradients[0], {Values(3 * classes, 0), Values(3 * classes, 1e-6)},
                  type);
    }
  }
}

TEST_CASE("equal logits cost the logarithm of the number of classes, and an impossible label infinity") {
  const Device device = GENERATE(all_kernels());
  const Values logits{5, 5, 5, 1e4, 1e4, 1e4, 0, -infinity, 0};
  const Outcome found = check(device, {.op = &operator_named("cross_entropy", "plain"),
                                       .type = Type::float32,
                                       .shape = {3, 3},
                                       .values = {{0, logits}, {1, {2, 0, 1}}},
                                       .gradient = {1, 1, 1}});
  check_close("the terms", found.result, {{std::log(3), std::log(3), infinity}, {1e-6, 1e-3, 0}},
              Type::float32);
  check_close("the last gradients", block_of(found.gradients[0], 2, 3), {{0.5, -1, 0.5}, Values(3, 1e-6)},
              Type::float32);
}

TEST_CASE("a class of weight 0 adds 0 under smoothing, even at a logit of -infinity") {
  const Device device = GENERATE(all_kernels());
  const Outcome found =
      check(device, {.op = &operator_named("cross_entropy"),
                     .type = Type::float32,
                     .shape = {2, 3},
                     .values = {{0, {1, -infinity, 2, 0, -infinity, 3}}, {1, {0, 1}}, {2, {2, 0, 1}}}});
  CHECK(all_finite(found.result));
  CHECK(all_finite(found.gradients[0]));
}

TEST_CASE("an ignored row has a term and a gradient of 0, whatever its logits") {
  const Device device = GENERATE(all_kernels());
  const Reduction reduction = GENERATE(from_range(all_reductions));
  const Values logits{not_a_number, 1, 2, 0.5, -1, 2, -infinity, -infinity, -infinity, infinity, 0, 0};
  for (const char* variant : {"", "plain"}) {
    const Outcome found = check(device, {.op = &operator_named("cross_entropy", variant),
                                         .type = Type::float32,
                                         .shape = {4, 3},
                                         .reduction = reduction,
                                         .values = {{0, logits}, {1, {ignored, 1, ignored, ignored}}}});
    CHECK(all_finite(found.result));
    for (const Index row : {0, 2, 3}) check_equal(block_of(found.gradients[0], row, 3), {0, 0, 0});
  }
}

TEST_CASE("with every row ignored the mean is NaN, the sums are 0, and so are the gradients") {
  const Device device = GENERATE(all_kernels());
  const Reduction reduction = GENERATE(Reduction::mean, Reduction::sum, Reduction::batch_mean);
  for (const char* function : {"cross_entropy", "linear_cross_entropy"}) {
    CAPTURE(device, function, reduction);
    const Outcome found = check(device, {.op = &operator_named(function),
                                         .type = Type::float16,
                                         .shape = {4, 5},
                                         .reduction = reduction,
                                         .values = {{1, Values(4, ignored)}}});
    check_equal(found.result, {reduction == Reduction::mean ? not_a_number : 0});
    for (const Values& gradient : found.gradients) check_equal(gradient, Values(gradient.size(), 0));
  }
}

TEST_CASE("a label that is no class is refused on a CPU, and gives its row NaN on a GPU") {
  const Device device = GENERATE(all_kernels());
  const Operator& op = *GENERATE(&operator_named("cross_entropy"), &operator_named("linear_cross_entropy"));
  // The last would be a class if it were cut to 32 bits.
  const double label = GENERATE(5, -1, 0x1p32 + 2);
  CAPTURE(device, op.function, label);
  const Trial trial(device, {.op = &op, .type = Type::float32, .shape = {3, 5}, .values = {{1, {0, 2, 4}}}});
  const Tensor labels(device, Type::int64, {3}, {0, label, 4});
  Call forward = trial.forward_call(), backward = trial.backward_call();
  forward.in[1] = backward.in[1] = labels.view();
  if (!is_gpu(device)) {
    check_refused([&] { op.forward(forward); }, {op.function});
    check_refused([&] { op.backward(backward); }, {op.function + "_backward"});
    CHECK(trial.untouched());
    return;
  }
  op.forward(forward);
  op.backward(backward);
  Expected terms = allowing(trial.expected), gradient = allowing(trial.expected_gradients()[0]);
  const Index width = trial.gradients[0]->extents()[1];
  terms.values[1] = not_a_number;
  std::fill_n(gradient.values.begin() + width, width, not_a_number);
  check_close("the terms", trial.result->read(), terms, Type::float32);
  check_close("the gradient", trial.gradients[0]->read(), gradient, Type::float32);
}

TEST_CASE("linear_cross_entropy gives the same in chunks of any size") {
  const Device device = GENERATE(all_kernels());
  // Less than a row, a few rows, and all but one or more.
  const Operator op =
      linear_cross_entropy_operator("in chunks", {24, true, GENERATE(1, 1500, Index{4} * 40 * 34)},
                                    {.weighted = true, .smoothing = 0.1, .ignore_index = 3});
  std::vector<Case> cases;
  for (Case chosen : cases_of({&op}, {{35, 40}, {5, 7, 37}})) {
    for (const Reduction reduction : all_reductions) {
      chosen.reduction = reduction;
      chosen.layouts = {{Spacing::packed}};
      if (reduction == Reduction::none) chosen.layouts = {{Spacing::padded}, {Spacing::aligned, 0, 1}};
      cases.push_back(chosen);
    }
  }
  check_all(device, cases, 3);
}

TEST_CASE("over many chunks, a 16-bit weight's gradient is still rounded once") {
  const Device device = GENERATE(all_kernels());
  // Each row adds -1/2 and 1/2. Added up in bfloat16, the sums would stall at 128.
  const Operator op = linear_cross_entropy_operator("row by row", {1, false, 1}, {});
  const Outcome found = check(device, {.op = &op,
                                       .type = Type::bfloat16,
                                       .shape = {320, 2},
                                       .reduction = Reduction::sum,
                                       .values = {{0, Values(320, 1)}, {1, Values(320, 0)}, {3, {0, 0}}},
                                       .gradient = {1}});
  check_equal(found.gradients[3], {-160, 160});
  check_equal(found.gradients[4], {-160, 160});
}

TEST_CASE("linear_cross_entropy_backward can give the loss as well, or alone") {
  const Device device = GENERATE(all_kernels());
  const Operator op = linear_cross_entropy_operator("", {8}, {.weighted = true});
  for (Case chosen : cases_of({&op}, {{21, 13}})) {
    for (const Reduction reduction : all_reductions) {
      chosen.reduction = reduction;
      chosen.wanted = reduction == Reduction::sum ? 0 : ~0U;
      CAPTURE(device, name_of(chosen.type), reduction);
      const Trial trial(device, chosen);
      const Call c = trial.backward_call();
      ml::linear_cross_entropy_backward(device, *c.in[0], {*c.in[3], c.in[4], 300}, *c.in[1], c.out,
                                        {c.by[0], c.by[3], c.by[4]}, {reduction, c.in[2]},
                                        trial.result->view());
      check_close("the loss", trial.result->read(), allowing(trial.expected), trial.result->view().type());
      const Arrays expected = trial.expected_gradients();
      for (std::size_t i = 0; i < expected.size(); ++i) {
        if (c.by[i])
          check_close(op.inputs[i].name, trial.gradients[i]->read(), allowing(expected[i]), c.by[i]->type());
      }
    }
  }
}

TEST_CASE("linear_cross_entropy never holds more than a small part of the logits") {
  const Device device = fresh_device_like(GENERATE(fast_devices()));
  const Index rows = is_gpu(device) ? 65'536 : 2048, classes = is_gpu(device) ? 8192 : 1024, inputs = 8;
  const Index all_logits = rows * classes * 4;
  Random random(1);
  const Tensor x(device, Type::float32, {rows, inputs}, Values(rows * inputs, 0)),
      by_x(device, Type::float32, {rows, inputs});
  const Tensor weight(device, Type::float32, {classes, inputs}, random.uniform(classes * inputs));
  const Tensor by_weight(device, Type::float32, {classes, inputs});
  const Tensor labels(device, Type::int32, {rows}, random.whole(rows, 0, classes - 1));
  const Tensor loss(device, Type::float32, {}), one(device, Type::float32, {}, {1});
  const ml::Classifier layer{weight.view(), {}, all_logits / 64};

  const Index before = device.peak_memory();
  ml::linear_cross_entropy(device, x.view(), layer, labels.view(), loss.view());
  ml::linear_cross_entropy_backward(device, x.view(), layer, labels.view(), one.view(),
                                    {by_x.view(), by_weight.view()});
  CAPTURE(device);
  CHECK(device.peak_memory() - before < all_logits / 8);
  check_close("the loss", loss.read(), {{std::log(classes)}, {1e-4}}, Type::float32);
  check_equal(by_weight.read(), Values(classes * inputs, 0));
  CHECK(all_finite(by_x.read()));
}

}  // namespace
}  // namespace gridkeel::testing

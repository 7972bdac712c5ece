// Losses at their kinks and singular points, and values that are known in closed form.

#include <cmath>
#include <numbers>
#include <numeric>

#include "layers/checks.hpp"

namespace gridkeel::testing {
namespace {

/// Checks the terms of a loss on these inputs, each with a gradient of 1.
Outcome terms_of(const Device& device, const Operator& op, Type type, const Extents& shape,
                 const std::vector<Values>& inputs) {
  Case chosen{&op, type, shape, Reduction::none, Floats::all};
  for (int i = 0; i < std::ssize(inputs); ++i) chosen.values[i] = inputs[i];
  chosen.gradient = Values(count_of(op.result_shape(shape)), 1);
  return check(device, chosen);
}

void check_near(const char* what, const Values& actual, const Values& expected, Type type = Type::float32) {
  check_close(what, actual, {expected, Values(expected.size(), 2e-6)}, type);
}

TEST_CASE("a probability of 0 in a divergence adds 0 and has gradient 0") {
  const Device device = GENERATE(all_kernels());
  const double ln2 = std::numbers::ln2;
  for (const Type type : layer_types) {
    CAPTURE(device, name_of(type));
    const Values input{-1, -infinity, -2};
    for (const Outcome& kl :
         {terms_of(device, operator_named("kl_divergence"), type, {3}, {input, {0, 0, 1}}),
          terms_of(device, operator_named("kl_divergence", "of logarithms"), type, {3},
                   {input, {-infinity, -infinity, 0}})}) {
      check_near("the terms", kl.result, {0, 0, 2});
      check_near("by the input", kl.gradients[0], {0, 0, -1}, type);
      check_near("by the target", kl.gradients[1], {0, 0, 3}, type);
    }
    // Disjoint distributions, then equal ones.
    const Values p{0.5, 0.5, 0, 0, 0.25, 0, 0.75, 0}, q{0, 0, 1, 0, 0.25, 0, 0.75, 0};
    const Outcome js = terms_of(device, operator_named("js_divergence"), type, {2, 4}, {p, q});
    check_near("the terms", js.result, {ln2, 0});
    check_near("by p", js.gradients[0], {ln2 / 2, ln2 / 2, 0, 0, 0, 0, 0, 0}, type);
    const Outcome distance =
        terms_of(device, operator_named("total_variation_distance"), type, {2, 4}, {p, q});
    check_equal(distance.result, {1, 0});
    check_equal(distance.gradients[1], {-0.5, -0.5, 0.5, 0, 0, 0, 0, 0});
  }
}

TEST_CASE("probabilities too small to be normal floats leave a divergence finite") {
  const Device device = GENERATE(all_kernels());
  const Values tiny{1e-40, 1e-44, 1e-38, 0.5, 1e-40}, other{0.5, 0, 1e-38, 1e-42, 1e-41};
  for (const char* name : {"kl_divergence", "js_divergence"}) {
    CAPTURE(device, name);
    const Operator& op = operator_named(name);
    const Trial trial(device,
                      {.op = &op, .type = Type::float32, .shape = {5}, .values = {{0, other}, {1, tiny}}});
    op.forward(trial.forward_call());
    op.backward(trial.backward_call());
    check_near(name, trial.result->read(), allowing(trial.expected).values);
    CHECK(all_finite(trial.gradients[0]->read()));
    CHECK(all_finite(trial.gradients[1]->read()));
  }
}

TEST_CASE("exactly at a margin, the gradient is that of the sloping side") {
  const Device device = GENERATE(all_kernels());
  const Type type = GENERATE(from_range(layer_types));
  CAPTURE(device, name_of(type));
  const Outcome hinge =
      terms_of(device, operator_named("hinge_loss"), type, {4}, {{1, -1, 2, 0}, {1, -1, 1, -1}});
  check_equal(hinge.result, {0, 0, 0, 1});
  check_equal(hinge.gradients[0], {-1, 1, 0, 1});

  const Outcome huber =
      terms_of(device, operator_named("huber_loss"), type, {4}, {{1, -1, 0, 3}, {0, 0, 0, 0}});
  check_equal(huber.result, {0.5, 0.5, 0, 2.5});
  check_equal(huber.gradients[0], {1, -1, 0, 1});

  const Outcome cosine =
      terms_of(device, operator_named("cosine_loss"), type, {1, 2}, {{1, 0}, {0, 1}, {-1}});
  check_equal(cosine.result, {0});
  check_near("by a", cosine.gradients[0], {0, 1}, type);

  const Outcome triplet =
      terms_of(device, triplet_operator("exact", {.p = 1, .epsilon = 0}), type, {1, 1}, {{0}, {1}, {2}});
  check_equal(triplet.result, {0});
  check_near("by the positive", triplet.gradients[1], {1}, type);
  check_near("by the negative", triplet.gradients[2], {-1}, type);
}

TEST_CASE("rows that coincide, or are zero, have finite gradients") {
  const Device device = GENERATE(all_kernels());
  const Type type = Type::float32;
  CAPTURE(device);
  const Values rows{0.25, -0.5, 0.25, -0.5}, zeros(4, 0), labels{1, 0};
  const Outcome contrastive =
      terms_of(device, operator_named("contrastive_loss"), type, {2, 2}, {rows, rows, labels});
  check_equal(contrastive.result, {0, 0.5});
  check_equal(contrastive.gradients[0], zeros);

  const Outcome cosine = terms_of(device, operator_named("cosine_loss"), type, {2, 2}, {zeros, rows, labels});
  check_equal(cosine.result, {1, 0});
  CHECK(all_finite(cosine.gradients[0]));
  check_equal(terms_of(device, operator_named("cosine_loss"), type, {2, 2}, {zeros, zeros, labels}).result,
              {1, 0});

  for (const double p : {1.0, 1.5, 2.0, 3.0}) {
    CAPTURE(p);
    const Outcome triplet =
        terms_of(device, triplet_operator("exact", {.p = p, .epsilon = 0}), type, {2, 2}, {rows, rows, rows});
    check_equal(triplet.result, {1, 1});
    for (const Values& gradient : triplet.gradients) check_equal(gradient, zeros);
    CHECK(
        all_finite(terms_of(device, triplet_operator("shifted", {.p = p}), type, {2, 2}, {rows, rows, zeros})
                       .gradients[1]));
  }

  const Outcome histogram = terms_of(device, operator_named("histogram_loss", "of few bins"), type, {4, 2},
                                     {{0, 0, 1, 2, 1, 2, -3, 1}, {0, 0, 1, 1}});
  CHECK(all_finite(histogram.gradients[0]));
}

TEST_CASE("when a triplet's two negative distances tie, each takes half the gradient") {
  const Device device = GENERATE(all_kernels());
  const Operator op = triplet_operator("tied", {.margin = 10, .epsilon = 0, .swap = true});
  const Outcome found = terms_of(device, op, Type::float32, {1, 2}, {{3, 4}, {3, 4}, {0, 0}});
  check_near("the term", found.result, {5});
  check_near("by the anchor", found.gradients[0], {-0.3, -0.4});
  check_near("by the positive", found.gradients[1], {-0.3, -0.4});
  check_near("by the negative", found.gradients[2], {0.6, 0.8});
}

TEST_CASE("the histogram loss is the chance that a pair with different labels is at least as alike") {
  const Device device = GENERATE(all_kernels());
  const auto loss = [&](const Values& embeddings, const Values& labels) {
    return terms_of(device, operator_named("histogram_loss", "of few bins"), Type::float32,
                    {std::ssize(labels), 2}, {embeddings, labels});
  };
  const Values opposites{1, 0, 2, 0, -1, 0, -3, 0}, cross{1, 0, -2, 0, 0, 1, 0, -3};
  check_near("apart", loss(opposites, {5, 5, 9, 9}).result, {0});
  check_near("reversed", loss(cross, {5, 5, 9, 9}).result, {1});
  // Of the three pairs with one label, two lie at -1 and one at 1. So do the three others.
  check_near("mixed", loss(opposites, {5, 5, 5, 9}).result, {4.0 / 9 + 1.0 / 3});
  for (const Values& labels : {Values{1, 1, 1, 1}, Values{1, 2, 3, 4}, Values{1}}) {
    const Outcome found = loss(Random(1).uniform(2 * std::ssize(labels)), labels);
    check_equal(found.result, {0});
    check_equal(found.gradients[0], Values(2 * labels.size(), 0));
  }
}

TEST_CASE("a loss's sum counts every element once") {
  const Device device = GENERATE(fast_kernels());
  Random random(2);
  for (const Extents& shape : std::vector<Extents>{{3, 1001}, {20'001, 3}, {1, 262'145}}) {
    // Whole numbers this small add up exactly in any order.
    const Values ones_and_twos = random.whole(count_of(shape), 1, 2);
    const Tensor x(device, Type::float16, shape, ones_and_twos, {Spacing::packed});
    const Tensor zero(device, Type::float16, {1}, {0}), loss(device, Type::float32, {1});
    const ml::TensorView zeros = reshaped(zero.view(), shape, {0, 0});
    CAPTURE(device, shape);
    ml::mse_loss(device, x.view(), zeros, loss.view(), {Reduction::sum});
    check_equal(loss.read(),
                {std::inner_product(ones_and_twos.begin(), ones_and_twos.end(), ones_and_twos.begin(), 0.0)});
    ml::total_variation_distance(device, x.view(), zeros, loss.view(), {Reduction::sum});
    check_equal(loss.read(), {std::accumulate(ones_and_twos.begin(), ones_and_twos.end(), 0.0) / 2});
  }
}

TEST_CASE("a loss's default reduction is the mean") {
  const Device device = GENERATE(all_kernels());
  const Tensor a(device, Type::float32, {2, 2}, {1, 2, 3, 4}), b(device, Type::float32, {2, 2}, Values(4, 0));
  const Tensor loss(device, Type::float32, {});
  ml::mse_loss(device, a.view(), b.view(), loss.view());
  check_near("the loss", loss.read(), {7.5});
}

}  // namespace
}  // namespace gridkeel::testing

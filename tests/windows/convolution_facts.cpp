// What holds of a convolution whatever the reference says, and which kernel takes it.

#include <algorithm>

#include "dense/hopper.hpp"
#include "windows/convolution_checks.hpp"
#include "windows/pooling_checks.hpp"

namespace gridkeel::testing {
namespace {

using ml::ConvolutionPath;

void check_same(const ConvolutionResults& found, const ConvolutionResults& expected) {
  check_equal(found.y, expected.y);
  check_equal(found.x, expected.x);
  check_equal(found.weight, expected.weight);
  check_equal(found.bias, expected.bias);
}

TEST_CASE("the reference and the library give a worked convolution") {
  // The padded rows are 0 1 2 3 4 5 and 0 6 7 8 9 10, and the taps lie over columns 0 and 3, then 2 and 5.
  const ConvolutionShape shape{{2, 1}, {1, {5}, {2}, {2}, {1}, {3}, {0}}};
  const ConvolutionInputs inputs{{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, {1, 2, 3, 4}, {100}, {1, 10}};
  const ConvolutionResults worked{{138, 173}, {0, 10, 2, 0, 20, 0, 30, 4, 0, 40}, {20, 53, 70, 108}, {11}};
  check_same(exact_results(shape, inputs), worked);
  check_same(run(GENERATE(all_kernels()), shape, inputs, {}), worked);
}

TEST_CASE("a convolution's gradients are its adjoints") {
  const Device device = GENERATE(all_kernels());
  Random random(1);
  for (const ConvolutionShape& shape : thinned(device, quick_shapes(), 4)) {
    CAPTURE(device, shape);
    const ConvolutionInputs inputs = whole_inputs(shape, random);
    const ConvolutionResults found = run(device, shape, inputs, {});
    const double product = dot(found.y, inputs.y_gradient) - dot(inputs.bias, found.bias);
    CHECK(dot(inputs.x, found.x) == product);
    CHECK(dot(inputs.weight, found.weight) == product);
  }
}

TEST_CASE("a convolution's gradients are its finite differences") {
  const Device device = GENERATE(all_kernels());
  const ConvolutionCall forward{.wants_x = false, .wants_weight = false, .wants_bias = false};
  Random random(2);
  for (const ConvolutionShape& shape : thinned(device, quick_shapes(), 8)) {
    const ConvolutionInputs inputs = whole_inputs(shape, random);
    const ConvolutionResults found = run(device, shape, inputs, {});
    for (const auto& [argument, gradient] : {std::pair{&ConvolutionInputs::x, &found.x},
                                             {&ConvolutionInputs::weight, &found.weight},
                                             {&ConvolutionInputs::bias, &found.bias}}) {
      // It is linear in each, so a step of 1 is exact.
      const Index place = random.between(0, std::ssize(*gradient) - 1);
      ConvolutionInputs moved = inputs;
      (moved.*argument)[place] += 1;
      CAPTURE(device, shape, place);
      CHECK(dot(run(device, shape, moved, forward).y, inputs.y_gradient) - dot(found.y, inputs.y_gradient) ==
            (*gradient)[place]);
    }
  }
}

TEST_CASE("any of a convolution's gradients may be left out") {
  const Device device = GENERATE(all_kernels());
  Random random(3);
  for (const ConvolutionShape& shape : typical_shapes()) {
    const ConvolutionInputs inputs = whole_inputs(shape, random, random.coin());
    const ConvolutionResults exact = exact_results(shape, inputs);
    for (int wanted = 0; wanted < 7; ++wanted) {
      const ConvolutionCall call{.type = random.pick(layer_types),
                                 .float_weight_gradient = random.coin(),
                                 .wants_x = (wanted & 1) != 0,
                                 .wants_weight = (wanted & 2) != 0,
                                 .wants_bias = (wanted & 4) != 0};
      CAPTURE(device, shape, call, wanted);
      check_exact(run(device, shape, inputs, call), exact, call);
    }
  }
}

TEST_CASE("y's gradient may be one number, broadcast") {
  const Device device = GENERATE(all_kernels());
  Random random(4);
  for (const ConvolutionShape& shape : typical_shapes()) {
    CAPTURE(device, shape);
    ConvolutionInputs inputs = whole_inputs(shape, random);
    std::ranges::fill(inputs.y_gradient, 3);
    const Type type = Type::bfloat16;
    const Planes x(device, type, shape.x(), inputs.x), weight(device, type, shape.weight(), inputs.weight);
    const Planes by_x(device, type, shape.x()), by_weight(device, type, shape.weight());
    const Tensor number(device, type, {1}, {3}), by_bias(device, type, {shape.filters});
    ml::convolution_backward(device, x.view(), weight.view(),
                             reshaped(number.view(), shape.y(), Extents(shape.y().size(), 0)),
                             {by_x.view(), by_weight.view(), by_bias.view()}, shape.options());
    ConvolutionResults exact = exact_results(shape, inputs);
    exact.y = {};
    check_exact({{}, by_x.read(), by_weight.read(), by_bias.read()}, exact, {type});
  }
}

/// Sets the middle one of each three runs.
Values with_middles(Values values, Index run_length, double value) {
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (i / run_length % 3 == 1) values[i] = value;
  }
  return values;
}

TEST_CASE("a NaN in one group does not reach another") {
  const Device device = GENERATE(all_kernels());
  Random random(5);
  for (const auto& [channels, filters] :
       {std::pair<Index, Index>{1, 1}, {1, 2}, {3, 5}, {8, 8}, {17, 24}, {64, 64}, {72, 88}, {65, 67}}) {
    const ConvolutionShape shape{{3 * channels, 3 * filters, 3}, {2, {2, 3}, {3, 3}, {1}, {1}}};
    const Index x_run = channels * 6, y_run = filters * 6, weight_run = filters * channels * 9;
    const ConvolutionInputs clean = whole_inputs(shape, random);
    const ConvolutionInputs spoiled{
        with_middles(clean.x, x_run, not_a_number), with_middles(clean.weight, weight_run, not_a_number),
        with_middles(clean.bias, filters, not_a_number), with_middles(clean.y_gradient, y_run, not_a_number)};
    const std::vector<ConvolutionCall> calls{{.winograd = true}, {}, {Type::float16}, {Type::bfloat16}};
    for (const ConvolutionCall& call : thinned(device, calls, 2)) {
      CAPTURE(device, shape, call);
      const ConvolutionResults before = run(device, shape, clean, call);
      check_same(run(device, shape, spoiled, call),
                 {with_middles(before.y, y_run, not_a_number), with_middles(before.x, x_run, not_a_number),
                  with_middles(before.weight, weight_run, not_a_number),
                  with_middles(before.bias, filters, not_a_number)});
    }
  }
}

TEST_CASE("without Winograd's path, a NaN in x reaches only the windows that cover it") {
  const Device device = GENERATE(all_kernels());
  Random random(6);
  for (const ConvolutionShape& shape : typical_shapes()) {
    ConvolutionInputs inputs = whole_inputs(shape, random);
    // The first of the second image, which lies next to the last of the first.
    inputs.x[inputs.x.size() / 2] = not_a_number;
    const Values exact = reference::convolution(shape.plain(), inputs.x, inputs.weight, inputs.bias);
    REQUIRE(!all_finite(exact));
    for (const Type type : layer_types) {
      CAPTURE(device, shape, name_of(type));
      check_equal(run(device, shape, inputs, {type}).y, all_rounded(type, exact));
    }
  }
}

TEST_CASE("a NaN in x reaches the gradients of only those depthwise taps that meet it") {
  const Device device = GENERATE(all_kernels());
  Random random(10);
  for (const Index stride : {1, 2, 3}) {
    const ConvolutionShape shape{{8, 8, 8}, {1, {11}, {2}, {stride}}};
    ConvolutionInputs inputs = whole_inputs(shape, random);
    inputs.x.back() = not_a_number;
    const Values exact = reference::convolution_weight_gradient(shape.plain(), inputs.x, inputs.y_gradient);
    REQUIRE(std::isfinite(exact.end()[-2]));
    for (const Type type : layer_types) {
      CAPTURE(device, shape, name_of(type));
      check_equal(run(device, shape, inputs, {type}).weight, all_rounded(type, exact));
    }
  }
}

TEST_CASE("a convolution of an empty batch has parameter gradients of zero") {
  const Device device = GENERATE(all_kernels());
  Random random(7);
  for (ConvolutionShape shape : typical_shapes()) {
    shape.batch = 0;
    for (const Type type : layer_types) {
      CAPTURE(device, shape, name_of(type));
      check_same(run(device, shape, whole_inputs(shape, random), {.type = type, .winograd = true}),
                 {{}, {}, Values(count_of(shape.weight())), Values(shape.filters)});
    }
  }
}

TEST_CASE("a convolution gives the same bits twice") {
  const Device device = GENERATE(all_kernels());
  Random random(8);
  for (ConvolutionShape shape : typical_shapes()) {
    // Enough for many blocks to share the sums of the weight's gradient.
    if (is_gpu(device)) shape.batch = 300;
    for (const Type type : layer_types) {
      const ConvolutionCall call{
          .type = type, .float_bias = true, .float_weight_gradient = true, .winograd = true};
      CAPTURE(device, shape, call);
      const ConvolutionInputs inputs = real_inputs(shape, type, random);
      check_same(run(device, shape, inputs, call), run(device, shape, inputs, call));
    }
  }
}

ConvolutionPath expected_path(const Device& device, bool hopper, const ConvolutionShape& shape, Type type,
                              bool winograd) {
  if (winograd && type == Type::float32 && shape.suits_winograd()) return ConvolutionPath::winograd;
  if (!is_gpu(device)) return ConvolutionPath::cpu;
  if (shape.channels == shape.groups) return ConvolutionPath::direct;
  const bool wide = type != Type::float32 && shape.channels / shape.groups >= 64;
  return hopper && wide ? ConvolutionPath::hopper_tensor_cores : ConvolutionPath::warp_tiles;
}

void check_paths(const Device& device, bool hopper) {
  for (const Geometry& geometry : {Geometry{2, {7, 9}, {3, 3}, {1}, {1}},
                                   {2, {7, 9}, {3, 3}, {2}},
                                   {2, {7, 9}, {3, 3}, {1}, {0}, {1, 2}},
                                   {2, {7, 9}, {3, 2}},
                                   {2, {9}, {3}},
                                   {1, {3, 4, 5}, {3, 3, 3}}}) {
    for (const Widths& widths : {Widths{3, 64},
                                 {15, 16},
                                 {16, 15},
                                 {16, 16},
                                 {24, 24, 2},
                                 {32, 32, 2},
                                 {64, 64},
                                 {128, 128, 2},
                                 {64, 64, 64}}) {
      const ConvolutionShape shape{widths, geometry};
      for (const Type type : layer_types) {
        const Planes x(device, type, shape.x()), weight(device, type, shape.weight());
        for (const bool winograd : {true, false}) {
          CAPTURE(device, hopper, shape, name_of(type), winograd);
          ml::ConvolutionOptions options = shape.options();
          options.winograd = winograd;
          CHECK(ml::convolution_path(device, x.view(), weight.view(), options) ==
                expected_path(device, hopper, shape, type, winograd));
        }
      }
    }
  }
}

TEST_CASE("a convolution's path follows from the device, the type and the shape") {
  const Device device = GENERATE(all_devices());
  check_paths(device, is_gpu(device) && is_hopper(device));
  if (is_gpu(device)) check_paths(Device::cuda(0, {.hopper_kernels = false}), false);
}

TEST_CASE("every window kernel runs once") {
  const Device device = GENERATE(all_kernels());
  Random random(9);
  for (const Type type : {Type::float32, Type::bfloat16}) {
    for (const ConvolutionShape& shape : typical_shapes()) {
      const ConvolutionCall call{.type = type, .winograd = shape.channels == 16};
      CAPTURE(device, shape, call);
      check_within_rounding(device, shape, real_inputs(shape, type, random), call);
    }
    for (const auto& [channels, channels_last] : {std::pair<Index, bool>{8, true}, {3, true}, {3, false}}) {
      const Arrangement arrangement{channels_last};
      const PoolingCase pooling{{2, channels, 7, 9}, {{3}, {2}, {1}}, type,
                                arrangement,         arrangement,     arrangement};
      check_max_pool(device, pooling, random.whole(count_of(pooling.extents), -8, 8));
      check_average_pool(device, pooling);
    }
  }
}

}  // namespace
}  // namespace gridkeel::testing

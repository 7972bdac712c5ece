// Convolutions and their gradients against the reference, over the table of shapes.

#include "windows/convolution_checks.hpp"

namespace gridkeel::testing {
namespace {

/// Each type with the layout that the kernels want, and with any.
void check_whole_numbers(const Device& device, const std::vector<ConvolutionShape>& shapes) {
  Random random(1);
  for (const ConvolutionShape& shape : shapes) {
    CAPTURE(device, shape);
    const ConvolutionInputs inputs = whole_inputs(shape, random, random.coin());
    const ConvolutionResults exact = exact_results(shape, inputs);
    std::vector<ConvolutionCall> calls;
    for (const Type type : layer_types) calls.insert(calls.end(), {{type}, random_call(type, random)});
    if (!is_gpu(device)) calls = {random.pick(calls)};
    for (const ConvolutionCall& call : calls) {
      CAPTURE(call);
      check_exact(run(device, shape, inputs, call), exact, call);
    }
  }
}

void check_real_numbers(const Device& device, const std::vector<ConvolutionShape>& shapes) {
  Random random(2);
  for (const ConvolutionShape& shape : shapes) {
    ConvolutionCall call = random_call(random.pick(layer_types), random);
    call.winograd = random.coin();
    CAPTURE(device, shape, call);
    check_within_rounding(device, shape, real_inputs(shape, call.type, random, random.coin()), call);
  }
}

TEST_CASE("a convolution of whole numbers and its gradients are exact") {
  const Device device = GENERATE(all_kernels());
  check_whole_numbers(device, quick_shapes());
}

TEST_CASE("a wide convolution of whole numbers and its gradients are exact", "[large]") {
  const Device device = GENERATE(all_kernels());
  check_whole_numbers(device, thinned(device, slow_shapes(), 2));
}

TEST_CASE("a convolution and its gradients are within a float sum's error") {
  const Device device = GENERATE(all_kernels());
  check_real_numbers(device, thinned(device, quick_shapes(), 2));
}

TEST_CASE("a wide convolution and its gradients are within a float sum's error", "[large]") {
  const Device device = GENERATE(fast_kernels());
  check_real_numbers(device, thinned(device, slow_shapes(), 4));
}

TEST_CASE("random convolutions agree with the reference") {
  const Device device = GENERATE(all_kernels());
  Random random(static_cast<std::uint64_t>(device.space().kind) + 3);
  std::vector<ConvolutionShape> shapes;
  while (std::ssize(shapes) < (is_gpu(device) ? 150 : 30)) {
    const ConvolutionShape shape = random_shape(random);
    if (shape.products() <= (is_gpu(device) ? 5'000'000 : 500'000)) shapes.push_back(shape);
  }
  check_whole_numbers(device, shapes);
  check_real_numbers(device, shapes);
}

TEST_CASE("each tensor of a convolution may have any layout") {
  const Device device = GENERATE(all_kernels());
  Random random(4);
  for (const ConvolutionShape& shape : typical_shapes()) {
    const ConvolutionInputs inputs = whole_inputs(shape, random);
    const ConvolutionResults exact = exact_results(shape, inputs);
    std::vector<ConvolutionCall> calls;
    for (const auto tensor :
         {&ConvolutionCall::x, &ConvolutionCall::weight, &ConvolutionCall::y, &ConvolutionCall::y_gradient,
          &ConvolutionCall::x_gradient, &ConvolutionCall::weight_gradient}) {
      for (const Spacing spacing : all_spacings) {
        for (const bool channels_last : {true, false}) {
          calls.push_back({random.pick(layer_types)});
          calls.back().*tensor = {channels_last, spacing};
        }
      }
    }
    for (const ConvolutionCall& call : thinned(device, calls, 12)) {
      CAPTURE(device, shape, call);
      check_exact(run(device, shape, inputs, call), exact, call);
    }
  }
}

/// The reference takes most of the time, so the devices share it.
void check_many_tiles(const ConvolutionShape& shape) {
  Random random(5);
  const ConvolutionInputs inputs = whole_inputs(shape, random);
  const ConvolutionResults exact = exact_results(shape, inputs);
  for (const Device& device : with_plain_gpu(fast_devices_present())) {
    for (const Type type : thinned(device, std::vector{Type::float32, Type::bfloat16}, 2)) {
      const ConvolutionCall call{.type = type, .float_bias = true, .float_weight_gradient = true};
      CAPTURE(device, shape, call);
      check_exact(run(device, shape, inputs, call), exact, call);
    }
  }
}

TEST_CASE("a convolution with more tiles of pixels than a GPU has multiprocessors is exact", "[large]") {
  check_many_tiles({{64, 64}, {10, {63, 61}, {2, 1}, {1}, {1, 0}}});
  check_many_tiles({{8, 24}, {10, {63, 61}, {3, 3}, {1}, {1}}});
  check_many_tiles({{24, 24, 24}, {10, {63, 61}, {3, 3}, {1}, {1}}});
}

TEST_CASE("a convolution with more tiles of pixels and filters than a GPU has multiprocessors is exact",
          "[large]") {
  check_many_tiles({{64, 264}, {5, {61, 59}, {1, 1}}});
}

TEST_CASE("Winograd's path keeps to its bound where tiles overhang the plane") {
  const Device device = GENERATE(all_kernels());
  std::vector<ConvolutionShape> shapes;
  for (const Widths& widths :
       {Widths{16, 16}, Widths{17, 23}, Widths{32, 40, 2}, Widths{65, 16}, Widths{16, 130}}) {
    for (const Extents& plane : {Extents{3, 3}, {4, 4}, {5, 6}, {7, 9}, {8, 8}, {3, 14}, {13, 3}, {10, 11}}) {
      for (const Index padding : {0, 1, 2, 3}) shapes.push_back({widths, {2, plane, {3, 3}, {1}, {padding}}});
      shapes.push_back({widths, {1, plane, {3, 3}, {1}, {0, 2}, {1}, {1, 0}}});
    }
  }
  Random random(6);
  for (const ConvolutionShape& shape : thinned(device, shapes, 10)) {
    ConvolutionCall call = random.coin() ? ConvolutionCall{} : random_call(Type::float32, random);
    call.winograd = true;
    CAPTURE(device, shape, call);
    REQUIRE(shape.suits_winograd());
    check_within_rounding(device, shape, real_inputs(shape, call.type, random, random.coin()), call);
  }
}

TEST_CASE("Winograd's path keeps to its bound over many tiles", "[large]") {
  const Device device = GENERATE(fast_kernels());
  const ConvolutionShape shape{{16, 24}, {10, {63, 61}, {3, 3}, {1}, {1}}};
  CAPTURE(device);
  Random random(7);
  check_within_rounding(device, shape, real_inputs(shape, Type::float32, random), {.winograd = true});
}

}  // namespace
}  // namespace gridkeel::testing

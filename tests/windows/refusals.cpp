// Calls that are refused. Each message names the function, and nothing is written.

#include <algorithm>

#include "gridkeel/ml/convolution.hpp"
#include "gridkeel/ml/pooling.hpp"
#include "windows/planes.hpp"

namespace gridkeel::testing {
namespace {

constexpr Index enormous = std::numeric_limits<Index>::max();
constexpr Type type = Type::float16;

/// Tensors of ones, which must stay so.
class Ones {
 public:
  explicit Ones(Device device) : device_(std::move(device)) {}

  ml::TensorView operator()(const Extents& extents, Type element_type = type) {
    return tensors_.emplace_back(device_, element_type, extents, Values(count_of(extents), 1)).view();
  }

  bool untouched() const { return std::ranges::all_of(tensors_, &Tensor::untouched); }

 private:
  Device device_;
  std::vector<Tensor> tensors_;
};

struct ConvolutionArguments {
  ml::TensorView x, weight, y;
  ml::ConvolutionOptions options = {};
};

const Extents x_extents{2, 4, 5, 6}, weight_extents{6, 4, 3, 3}, y_extents{2, 6, 3, 4};

std::vector<ml::ConvolutionOptions> bad_convolution_options() {
  return {{.stride = {0}},
          {.stride = {1, -1}},
          {.stride = {}},
          {.stride = {1, 1, 1}},
          {.padding = {-1}},
          {.padding = {0, 0, 0}},
          {.padding = {enormous}},
          {.padding_after = {-1}},
          {.padding_after = {0, 0, 0}},
          {.dilation = {0}},
          {.dilation = {1, 1, 1}},
          {.dilation = {3}},
          {.dilation = {enormous}},
          {.groups = 0},
          {.groups = -1},
          {.groups = 2},
          {.groups = 3}};
}

TEST_CASE("a convolution's extents are refused for shapes and options that make none") {
  const auto refused = [](const Extents& x, const Extents& weight,
                          const ml::ConvolutionOptions& options = {}) {
    CAPTURE(x, weight, options.stride, options.padding, options.padding_after, options.dilation,
            options.groups);
    check_refused([&] { ml::convolution_extents(x, weight, options); }, {"convolution_extents"});
  };
  CHECK(ml::convolution_extents(x_extents, weight_extents) == y_extents);
  for (const auto& options : bad_convolution_options()) refused(x_extents, weight_extents, options);
  refused({}, {});
  refused({2, 4}, {6, 4});
  refused({2, 4, 3, 3, 3, 3}, {6, 4, 1, 1, 1, 1});
  refused(x_extents, {6, 4, 3});
  refused(x_extents, {6, 3, 3, 3});
  refused(x_extents, {6, 4, 6, 3});
  refused(x_extents, {6, 4, 0, 3});
  refused(x_extents, {0, 4, 3, 3});
  refused(x_extents, {6, 1, 3, 3}, {.groups = 4});
  refused({2, 0, 5, 6}, {6, 0, 3, 3});
  refused({-2, 4, 5, 6}, weight_extents);
}

TEST_CASE("a convolution refuses arguments that do not fit") {
  const Device device = GENERATE(all_devices());
  Ones ones(device);
  const ml::TensorView x = ones(x_extents), weight = ones(weight_extents), y = ones(y_extents);
  const ml::LayerGradients gradients{ones(x_extents), ones(weight_extents), ones({6})};
  std::vector<ConvolutionArguments> calls{
      {x, weight, ones({2, 6, 3, 5})},
      {x, weight, ones({1, 6, 3, 4})},
      {x, weight, ones({2, 6, 12})},
      {x, ones({6, 3, 3, 3}), y},
      {x, ones({6, 4, 3}), y},
      {x, ones(weight_extents, Type::float32), y},
      {x, weight, ones(y_extents, Type::bfloat16)},
      {ones(x_extents, Type::float64), ones(weight_extents, Type::float64), ones(y_extents, Type::float64)},
      {ones(x_extents, Type::int32), ones(weight_extents, Type::int32), ones(y_extents, Type::int32)},
      {in_other_space(x), weight, y},
      {x, in_other_space(weight), y},
      {x, weight, in_other_space(y)}};
  for (const auto& options : bad_convolution_options()) calls.push_back({x, weight, y, options});
  for (std::size_t i = 0; i < calls.size(); ++i) {
    CAPTURE(device, i);
    const ConvolutionArguments& call = calls[i];
    check_refused([&] { ml::convolution(device, call.x, call.weight, call.y, call.options); },
                  {"convolution"});
    check_refused(
        [&] { ml::convolution_backward(device, call.x, call.weight, call.y, gradients, call.options); },
        {"convolution_backward"});
  }
  check_refused([&] { ml::convolution_path(device, x, weight, {.groups = 3}); }, {"convolution_path"});

  for (const ml::TensorView& bias :
       {ones({5}), ones({6, 1}), ones({6}, Type::bfloat16), in_other_space(ones({6}))}) {
    check_refused([&] { ml::convolution(device, x, weight, y, {.bias = bias}); }, {"convolution", "bias"});
  }
  for (const ml::TensorView& overlapping :
       {reshaped(x, y_extents), reshaped(weight, y_extents), reshaped(y, y_extents, {0, 12, 4, 1})}) {
    check_refused([&] { ml::convolution(device, x, weight, overlapping); }, {"convolution"});
  }
  const auto& [by_x, by_weight, by_bias] = gradients;
  const std::vector<ml::LayerGradients> bad_gradients{{ones({2, 4, 5, 5}), by_weight, by_bias},
                                                      {ones(x_extents, Type::float32), by_weight, by_bias},
                                                      {by_x, ones({6, 4, 9}), by_bias},
                                                      {by_x, ones(weight_extents, Type::bfloat16), by_bias},
                                                      {by_x, by_weight, ones({4})},
                                                      {by_x, by_weight, ones({6}, Type::float64)},
                                                      {by_x, by_weight, in_other_space(*by_bias)},
                                                      {x, by_weight, by_bias},
                                                      {by_x, weight, by_bias},
                                                      {by_x, by_weight, reshaped(*by_weight, {6})}};
  for (std::size_t i = 0; i < bad_gradients.size(); ++i) {
    CAPTURE(device, i);
    check_refused([&] { ml::convolution_backward(device, x, weight, y, bad_gradients[i]); },
                  {"convolution_backward"});
  }
  CHECK(ones.untouched());
}

struct PoolingArguments {
  ml::TensorView x, y;
  ml::PoolingOptions options = {{2}};
};

const Extents pooled_extents{2, 4, 2, 3};

// The options are the window, the stride, the padding and the dilation.
std::vector<ml::PoolingOptions> bad_pooling_options() {
  return {{},
          {{0}},
          {{2, -2}},
          {{2, 2, 2}},
          {{6}},
          {{enormous}},
          {{2}, {0}},
          {{2}, {2, 2, 2}},
          {{2}, {2}, {-1}},
          {{2}, {2}, {2}},
          {{3}, {2}, {1, 2}},
          {{2}, {2}, {0}, {0}},
          {{3}, {2}, {0}, {enormous}}};
}

TEST_CASE("a pooling's extents are refused for shapes and options that make none") {
  const auto refused = [](const Extents& x, const ml::PoolingOptions& options) {
    CAPTURE(x, options.window, options.stride, options.padding, options.dilation);
    check_refused([&] { ml::pooling_extents(x, options); }, {"pooling_extents"});
  };
  for (const auto& options : bad_pooling_options()) refused(x_extents, options);
  for (const Extents& x : {Extents{}, {2, 4}, {2, 4, 3, 3, 3, 3}, {2, 4, 0, 6}, {-2, 4, 5, 6}}) {
    refused(x, {{2}, {2}, {1}});
  }
}

TEST_CASE("a pooling refuses arguments that do not fit") {
  const Device device = GENERATE(all_devices());
  Ones ones(device);
  const ml::TensorView x = ones(x_extents), y = ones(pooled_extents),
                       indices = ones(pooled_extents, Type::int64);
  std::vector<PoolingArguments> calls{{x, ones({2, 4, 3, 3})},
                                      {x, ones({2, 3, 2, 3})},
                                      {x, ones({2, 4, 6})},
                                      {x, ones(pooled_extents, Type::float32)},
                                      {ones(x_extents, Type::float64), ones(pooled_extents, Type::float64)},
                                      {in_other_space(x), y},
                                      {x, in_other_space(y)},
                                      {x, reshaped(x, pooled_extents)}};
  for (const auto& options : bad_pooling_options()) calls.push_back({x, y, options});
  for (std::size_t i = 0; i < calls.size(); ++i) {
    CAPTURE(device, i);
    const PoolingArguments& call = calls[i];
    check_refused([&] { ml::max_pool(device, call.x, call.y, call.options, indices); }, {"max_pool"});
    check_refused([&] { ml::max_pool_backward(device, indices, call.y, call.x, call.options); },
                  {"max_pool_backward"});
    check_refused([&] { ml::average_pool(device, call.x, call.y, call.options); }, {"average_pool"});
    check_refused([&] { ml::average_pool_backward(device, call.y, call.x, call.options); },
                  {"average_pool_backward"});
  }
  for (const ml::TensorView& bad :
       {ones(pooled_extents, Type::float32), ones({2, 4, 3, 2}, Type::int32), in_other_space(indices)}) {
    check_refused([&] { ml::max_pool(device, x, y, {{2}}, bad); }, {"max_pool", "indices"});
    check_refused([&] { ml::max_pool_backward(device, bad, y, x, {{2}}); }, {"max_pool_backward", "indices"});
  }
  // Both would give y's extents.
  for (const auto& [word, options] :
       {std::pair<std::string, ml::PoolingOptions>{"dilation", {{2}, {2}, {0}, {2, 1}}},
        {"divisor", {.window = {2}, .divisor = 0}}}) {
    const PoolingArguments call{x, y, options};
    check_refused([&] { ml::average_pool(device, x, y, call.options); }, {"average_pool", word});
    check_refused([&] { ml::average_pool_backward(device, y, x, call.options); },
                  {"average_pool_backward", word});
  }
  CHECK(ones.untouched());
}

}  // namespace
}  // namespace gridkeel::testing

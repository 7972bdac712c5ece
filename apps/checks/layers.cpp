// Each operator forward and backward.

#include <cmath>
#include <type_traits>

#include "checks/random_tensor.hpp"
#include "gridkeel/ml/convolution.hpp"
#include "gridkeel/ml/elementwise.hpp"
#include "gridkeel/ml/losses.hpp"
#include "gridkeel/ml/normalization.hpp"
#include "gridkeel/ml/pooling.hpp"
#include "gridkeel/reference/layers/elementwise.hpp"
#include "gridkeel/reference/layers/losses.hpp"
#include "gridkeel/reference/layers/normalization.hpp"
#include "gridkeel/reference/windows.hpp"
#include "verify/layer_values.hpp"
#include "verify/worse.hpp"

namespace gridkeel::apps {
namespace {

namespace layers = reference::layers;
using Floats = RandomTensor<float>;

constexpr Index rows = 19, width = 1003;

layers::Array array_of(const Floats& tensor) { return {tensor.extents(), tensor.values()}; }

double error_of(const Floats& tensor, const layers::Array& expected) {
  return tensor.error_from(values_of(expected));
}

/// An operator's input and result, and the gradients by them.
template <class T>
struct Passes {
  Passes(const Device& device, Random& random, const std::vector<Index>& in = {rows, width},
         const std::vector<Index>& out = {rows, width})
      : x(device, random, in), y(device, random, out), by_x(device, random, in), by_y(device, random, out) {}

  RandomTensor<T> x, y, by_x, by_y;
};

double activation_error(const Device& device, Random& random) {
  auto [x, y, by_x, by_y] = Passes<float>(device, random);
  ml::activate(device, ml::Activation::mish, x.view(), y.view());
  ml::activate_backward(device, ml::Activation::mish, x.view(), by_y.view(), by_x.view());
  const layers::Activation mish{layers::Curve::mish};
  return worse(error_of(y, layers::activate(mish, array_of(x))),
               error_of(by_x, layers::activate_backward(mish, array_of(x), array_of(by_y))));
}

double softmax_error(const Device& device, Random& random) {
  auto [x, y, by_x, by_y] = Passes<float>(device, random);
  ml::softmax(device, x.view(), y.view());
  ml::softmax_backward(device, y.view(), by_y.view(), by_x.view());
  return worse(error_of(y, layers::softmax(array_of(x))),
               error_of(by_x, layers::softmax_backward(array_of(y), array_of(by_y))));
}

double layer_norm_error(const Device& device, Random& random) {
  auto [x, y, by_x, by_y] = Passes<float>(device, random);
  auto [weight, bias, by_weight, by_bias] = Passes<float>(device, random, {width}, {width});
  const ml::NormOptions options{weight.view(), bias.view()};
  ml::layer_norm(device, x.view(), y.view(), options);
  ml::layer_norm_backward(device, x.view(), by_y.view(), {by_x.view(), by_weight.view(), by_bias.view()},
                          options);
  const layers::Norm norm{.run = width, .epsilon = 1e-5};
  const layers::Arrays gradients =
      layers::normalize_backward(norm, array_of(x), array_of(weight), array_of(bias), array_of(by_y));
  return worse(worse(error_of(y, layers::normalize(norm, array_of(x), array_of(weight), array_of(bias))),
                     error_of(by_x, gradients[0])),
               worse(error_of(by_weight, gradients[1]), error_of(by_bias, gradients[2])));
}

double cross_entropy_error(const Device& device, Random& random) {
  constexpr double smoothing = 0.1;
  auto [logits, loss, by_logits, by_loss] = Passes<float>(device, random, {rows, width}, {rows});
  std::vector<std::int32_t> classes(rows);
  for (std::int32_t& label : classes) label = static_cast<std::int32_t>(random() % width);
  const Buffer<std::int32_t> labels = upload(device, classes);
  const ml::CrossEntropyOptions options{.reduction = ml::Reduction::none, .label_smoothing = smoothing};
  ml::cross_entropy(device, logits.view(), labels, loss.view(), options);
  ml::cross_entropy_backward(device, logits.view(), labels, by_loss.view(), {by_logits.view()}, options);

  const layers::CrossEntropy formula{.class_weights = {{width}, std::vector(width, 1.0)},
                                     .smoothing = smoothing};
  const layers::Array target({rows}, std::vector<double>(classes.begin(), classes.end()));
  const layers::Arrays gradients =
      layers::cross_entropy_backward(formula, array_of(logits), target, array_of(by_loss));
  return worse(error_of(loss, layers::cross_entropy(formula, array_of(logits), target)),
               error_of(by_logits, gradients[0]));
}

/// Of 3 x 3, with channels enough for Winograd's path in float and for the tensor cores in 16 bits.
template <class T>
double convolution_error(const Device& device, Random& random) {
  constexpr Index batch = 2, channels = 64, filters = 64, height = 13, side = 10;
  auto [x, y, by_x, by_y] =
      Passes<T>(device, random, {batch, channels, height, side}, {batch, filters, height, side});
  auto [weight, bias, by_weight, by_bias] = Passes<T>(device, random, {filters, channels, 3, 3}, {filters});
  const ml::ConvolutionOptions options{.bias = bias.view(), .padding = {1}};
  const ml::ConvolutionPath path = ml::convolution_path(device, x.view(), weight.view(), options);
  if ((path == ml::ConvolutionPath::winograd) != std::is_same_v<T, float>) return INFINITY;
  ml::convolution(device, x.view(), weight.view(), y.view(), options);
  ml::convolution_backward(device, x.view(), weight.view(), by_y.view(),
                           {by_x.view(), by_weight.view(), by_bias.view()}, options);

  const reference::Convolution layer{batch, channels, filters, 1, {{height, 3, 1, 1, 1}, {side, 3, 1, 1, 1}}};
  return worse(
      worse(y.error_from(reference::convolution(layer, x.values(), weight.values(), bias.values())),
            by_x.error_from(reference::convolution_x_gradient(layer, weight.values(), by_y.values()))),
      worse(by_weight.error_from(reference::convolution_weight_gradient(layer, x.values(), by_y.values())),
            by_bias.error_from(reference::convolution_bias_gradient(layer, by_y.values()))));
}

/// With windows that overlap.
double max_pool_error(const Device& device, Random& random) {
  constexpr Index batch = 2, channels = 12, height = 21, side = 30;
  const ml::PoolingOptions options{.window = {3}, .stride = {2}, .padding = {1}};
  const std::vector<Index> in{batch, channels, height, side}, out = ml::pooling_extents(in, options);
  auto [x, y, by_x, by_y] = Passes<float>(device, random, in, out);
  Buffer<std::int32_t> memory(device, y.view().size());
  const ml::TensorView places(memory, out);
  ml::max_pool(device, x.view(), y.view(), options, places);
  ml::max_pool_backward(device, places, by_y.view(), by_x.view(), options);

  const reference::Pooling layer{batch * channels, {{height, 3, 2, 1, 1}, {side, 3, 2, 1, 1}}};
  const reference::Maxima expected = reference::max_pool(layer, x.values());
  return worse(y.error_from(expected.values),
               by_x.error_from(reference::max_pool_gradient(layer, expected.places, by_y.values())));
}

}  // namespace

std::vector<Check> layer_checks() {
  return {{"ml.activation", 1e-5, activation_error},
          {"ml.softmax", 1e-5, softmax_error},
          {"ml.layer_norm", 1e-5, layer_norm_error},
          {"ml.cross_entropy", 1e-5, cross_entropy_error},
          {"ml.convolution.winograd", 2e-5, convolution_error<float>},
          {"ml.convolution.bfloat16", 4e-3, convolution_error<BFloat16>},
          {"ml.max_pool", 1e-6, max_pool_error}};
}

}  // namespace gridkeel::apps

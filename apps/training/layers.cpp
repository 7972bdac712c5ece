#include "training/layers.hpp"

#include <cmath>

#include "gridkeel/ml/convolution.hpp"
#include "gridkeel/ml/elementwise.hpp"
#include "gridkeel/ml/gemm.hpp"
#include "gridkeel/ml/normalization.hpp"
#include "gridkeel/ml/pooling.hpp"

namespace gridkeel::apps {
namespace {

/// Uniform within 1 / sqrt(inputs) of zero, as in PyTorch.
Parameter random_weight(LayerSetup& setup, Index outputs, Index inputs) {
  const double bound = 1 / std::sqrt(static_cast<double>(inputs));
  std::vector<float> start(outputs * inputs);
  // Not std::uniform_real_distribution, whose numbers differ between standard libraries.
  for (float& weight : start)
    weight = static_cast<float>(bound * (0x1p-63 * static_cast<double>(setup.random()) - 1));
  return {setup, {outputs, inputs}, start};
}

Parameter filled(const LayerSetup& setup, Index size, float value) {
  return {setup, {size}, std::vector(size, value)};
}

ml::PoolingOptions halving() { return {.window = {2}, .ceil_mode = true}; }

}  // namespace

Parameter::Parameter(const LayerSetup& setup, const std::vector<Index>& extents,
                     const std::vector<float>& start)
    : value(setup.device, ml::ElementType::float32, extents),
      gradient(setup.device, ml::ElementType::float32, extents),
      velocity(setup.device, ml::ElementType::float32, extents),
      rounded(setup.device, setup.type, extents) {
  upload_floats(setup.device, start, value);
  ml::convert(setup.device, value, rounded);
}

Linear::Linear(LayerSetup& setup, const ImageShape& from, Index outputs)
    : input(from),
      output{.channels = outputs},
      weight(random_weight(setup, outputs, input.size())),
      bias(filled(setup, outputs, 0)),
      ones(setup.device, setup.type, {setup.batch}) {
  upload_floats(setup.device, std::vector(setup.batch, 1.0F), ones);
}

void Linear::forward(const Device& device, const Batch& x, const Batch& y) const {
  ml::gemm(device, x, weight.rounded.transposed(), y, {.bias = bias.rounded});
}

void Linear::backward(const Device& device, const Batch& x, const Batch& by_y,
                      const std::optional<Batch>& by_x) const {
  ml::gemm(device, by_y.transposed(), x, weight.gradient);
  ml::gemv(device, by_y.transposed(), ones.first_rows(x.extent(0)), bias.gradient);
  if (by_x) ml::gemm(device, by_y, weight.rounded, *by_x);
}

Convolution::Convolution(LayerSetup& setup, const ImageShape& from, Index filters)
    : input(from),
      output{input.height, input.width, filters},
      window{3, 3, input.channels},
      weight(random_weight(setup, filters, window.size())),
      bias(filled(setup, filters, 0)) {}

void Convolution::forward(const Device& device, const Batch& x, const Batch& y) const {
  ml::convolution(device, as_images(x, input), as_images(weight.rounded, window), as_images(y, output),
                  {.bias = bias.rounded, .padding = {1}});
}

void Convolution::backward(const Device& device, const Batch& x, const Batch& by_y,
                           const std::optional<Batch>& by_x) const {
  ml::LayerGradients gradients{.weight = as_images(weight.gradient, window), .bias = bias.gradient};
  if (by_x) gradients.x = as_images(*by_x, input);
  ml::convolution_backward(device, as_images(x, input), as_images(weight.rounded, window),
                           as_images(by_y, output), gradients, {.padding = {1}});
}

MaxPool::MaxPool(LayerSetup& setup, const ImageShape& from)
    : input(from),
      output{(input.height + 1) / 2, (input.width + 1) / 2, input.channels},
      places(setup.device, ml::ElementType::int32, {setup.batch, output.size()}) {}

void MaxPool::forward(const Device& device, const Batch& x, const Batch& y) const {
  ml::max_pool(device, as_images(x, input), as_images(y, output), halving(),
               as_images(places.first_rows(x.extent(0)), output));
}

void MaxPool::backward(const Device& device, const Batch& x, const Batch& by_y,
                       const std::optional<Batch>& by_x) const {
  if (!by_x) return;
  ml::max_pool_backward(device, as_images(places.first_rows(x.extent(0)), output), as_images(by_y, output),
                        as_images(*by_x, input), halving());
}

LayerNorm::LayerNorm(LayerSetup& setup, const ImageShape& from)
    : input(from),
      output(from),
      weight(filled(setup, input.size(), 1)),
      bias(filled(setup, input.size(), 0)) {}

void LayerNorm::forward(const Device& device, const Batch& x, const Batch& y) const {
  ml::layer_norm(device, x, y, {.weight = weight.rounded, .bias = bias.rounded});
}

void LayerNorm::backward(const Device& device, const Batch& x, const Batch& by_y,
                         const std::optional<Batch>& by_x) const {
  ml::layer_norm_backward(device, x, by_y, {by_x, weight.gradient, bias.gradient},
                          {.weight = weight.rounded});
}

void Relu::forward(const Device& device, const Batch& x, const Batch& y) {
  ml::activate(device, ml::Activation::relu, x, y);
}

void Relu::backward(const Device& device, const Batch& x, const Batch& by_y,
                    const std::optional<Batch>& by_x) {
  if (by_x) ml::activate_backward(device, ml::Activation::relu, x, by_y, *by_x);
}

}  // namespace gridkeel::apps

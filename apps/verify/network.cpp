#include "verify/network.hpp"

#include <algorithm>

#include "gridkeel/reference/gemm.hpp"
#include "gridkeel/reference/layers/elementwise.hpp"
#include "gridkeel/reference/layers/normalization.hpp"
#include "gridkeel/reference/windows.hpp"
#include "ml/scoring.hpp"
#include "verify/layer_values.hpp"
#include "verify/ml.hpp"

namespace gridkeel::apps {
namespace {

namespace layers = reference::layers;
using Values = std::vector<double>;

/// Of each matrix [rows, columns] in turn.
Values transposes(const Values& matrices, Index rows, Index columns) {
  Values result(matrices.size());
  for (Index first = 0; first < std::ssize(matrices); first += rows * columns) {
    for (Index i = 0; i < rows * columns; ++i)
      result[first + i % columns * rows + i / columns] = matrices[first + i];
  }
  return result;
}

Values channels_first(const Values& images, const ImageShape& shape) {
  return transposes(images, shape.height * shape.width, shape.channels);
}

Values channels_last(const Values& images, const ImageShape& shape) {
  return transposes(images, shape.channels, shape.height * shape.width);
}

/// Takes `x` through a layer.
struct ReferencePass {
  Device device;
  Index rows;
  Values x;

  Values read(const Parameter& parameter) const {
    const std::vector<float> values = download_floats(device, parameter.rounded);
    return {values.begin(), values.end()};
  }

  void operator()(const Linear& layer) {
    const Index inputs = layer.input.size(), outputs = layer.output.size();
    const Values bias = read(layer.bias);
    reference::DenseProduct product{rows, outputs, inputs, x,
                                    transposes(read(layer.weight), outputs, inputs)};
    for (Index row = 0; row < rows; ++row) product.bias.insert(product.bias.end(), bias.begin(), bias.end());
    x = reference::gemm(product);
  }

  void operator()(const Convolution& layer) {
    const auto axis = [](Index side) { return reference::WindowAxis{side, 3, 1, 1, 1}; };
    const auto [height, width, channels] = layer.input;
    x = channels_last(
        reference::convolution({rows, channels, layer.output.channels, 1, {axis(height), axis(width)}},
                               channels_first(x, layer.input),
                               channels_first(read(layer.weight), layer.window), read(layer.bias)),
        layer.output);
  }

  void operator()(const MaxPool& layer) {
    const auto [height, width, channels] = layer.input;
    const reference::Pooling pooling{rows * channels, {{height, 2, 2}, {width, 2, 2}}, true};
    x = channels_last(reference::max_pool(pooling, channels_first(x, layer.input)).values, layer.output);
  }

  void operator()(const LayerNorm& layer) {
    const Index width = layer.input.size();
    x = values_of(layers::normalize({.run = width, .epsilon = 1e-5}, {{rows, width}, x},
                                    {{width}, read(layer.weight)}, {{width}, read(layer.bias)}));
  }

  void operator()(const Relu& /*layer*/) {
    x = values_of(layers::activate({layers::Curve::relu}, {{std::ssize(x)}, x}));
  }
};

/// What a row costs the reference, in multiply-adds or their like.
Index work_per_row(const Network& network) {
  constexpr Index per_value = 500;
  Index work = network.parameter_count();
  for (const Layer& layer : network.layers())
    work += per_value * std::visit([](const auto& kind) { return kind.output.size(); }, layer);
  return work;
}

}  // namespace

double network_threshold(ml::ElementType type) {
  if (type == ml::ElementType::float32) return 1e-4;
  return type == ml::ElementType::float16 ? 5e-3 : 4e-2;
}

std::vector<double> reference_logits(const Network& network, const std::vector<float>& rows) {
  ReferencePass pass{network.device(), std::ssize(rows) / network.inputs(), {rows.begin(), rows.end()}};
  for (const Layer& layer : network.layers()) std::visit(pass, layer);
  return pass.x;
}

double verify_network(const Network& network, const Examples& examples, const Labelling& labelling,
                      std::uint64_t seed) {
  constexpr Index most_work = 500'000'000;
  const Index classes = network.classes();
  const Rows rows =
      sample_rows(std::ssize(labelling.labels), std::max<Index>(most_work / work_per_row(network), 4), seed);
  const Values expected = values_of(
      layers::softmax({{std::ssize(rows), classes}, reference_logits(network, examples.inputs(rows))}));
  return posterior_error(labelling, rows, likeliest_classes(expected, classes), expected);
}

}  // namespace gridkeel::apps

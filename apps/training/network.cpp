#include "training/network.hpp"

namespace gridkeel::apps {

Network make_mlp(const LayerSetup& setup, Index columns, Index classes) {
  Network network(setup, {.channels = columns});
  network.add<Linear>(256);
  network.add<LayerNorm>();
  network.add<Relu>();
  network.add<Linear>(classes);
  return network;
}

Network make_cnn(const LayerSetup& setup, const ImageShape& image, Index classes) {
  Network network(setup, image);
  for (const Index filters : {16, 32}) {
    network.add<Convolution>(filters);
    network.add<MaxPool>();
    network.add<LayerNorm>();
    network.add<Relu>();
  }
  network.add<Linear>(classes);
  return network;
}

Network::Network(LayerSetup setup, const ImageShape& input) : setup_(std::move(setup)) { add_stage(input); }

void Network::add_stage(const ImageShape& shape) {
  const std::vector<Index> extents{batch(), shape.size()};
  values_.emplace_back(device(), setup_.type, extents);
  gradients_.emplace_back(device(), setup_.type, extents);
  output_ = shape;
}

Batch Network::forward(const std::vector<float>& rows) {
  rows_ = std::ssize(rows) / inputs();
  upload_floats(device(), rows, values_.front().first_rows(rows_));
  for (Index i = 0; i < std::ssize(layers_); ++i) {
    const Batch x = values_[i].first_rows(rows_), y = values_[i + 1].first_rows(rows_);
    std::visit([&](const auto& layer) { layer.forward(device(), x, y); }, layers_[i]);
  }
  return values_.back().first_rows(rows_);
}

void Network::backward() {
  for (Index i = std::ssize(layers_) - 1; i >= 0; --i) {
    const Batch x = values_[i].first_rows(rows_), by_y = gradients_[i + 1].first_rows(rows_);
    std::optional<Batch> by_x;
    if (i > 0) by_x = gradients_[i].first_rows(rows_);  // The table's own numbers need no gradient.
    std::visit([&](const auto& layer) { layer.backward(device(), x, by_y, by_x); }, layers_[i]);
  }
}

std::vector<const Parameter*> Network::parameters() const {
  std::vector<const Parameter*> all;
  const auto collect = [&](const auto& layer) {
    if constexpr (requires { layer.weight; }) all.insert(all.end(), {&layer.weight, &layer.bias});
  };
  for (const Layer& layer : layers_) std::visit(collect, layer);
  return all;
}

Index Network::parameter_count() const {
  Index count = 0;
  for (const Parameter* parameter : parameters()) count += parameter->value.size();
  return count;
}

}  // namespace gridkeel::apps

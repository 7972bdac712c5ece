#pragma once

// Layers in a chain, from a row of numbers to a logit for each class.

#include <utility>
#include <vector>

#include "training/layers.hpp"

namespace gridkeel::apps {

class Network {
 public:
  Network(LayerSetup setup, const ImageShape& input);

  /// Appends a layer, which takes what the last one gives.
  template <class Kind, class... Sizes>
  void add(Sizes... sizes) {
    Kind layer(setup_, output_, sizes...);
    add_stage(layer.output);
    layers_.emplace_back(std::move(layer));
  }

  /// The logits of up to batch() rows, which last until the next call.
  Batch forward(const std::vector<float>& rows);
  /// Where the loss's gradient by the last logits belongs, before backward().
  Batch by_logits() const { return gradients_.back().first_rows(rows_); }
  /// Overwrites every parameter's gradient.
  void backward();

  const Device& device() const { return setup_.device; }
  Index batch() const { return setup_.batch; }
  Index inputs() const { return values_.front().extent(1); }
  Index classes() const { return output_.size(); }
  const std::vector<Layer>& layers() const { return layers_; }
  std::vector<const Parameter*> parameters() const;
  /// How many numbers they hold.
  Index parameter_count() const;

 private:
  void add_stage(const ImageShape& shape);

  LayerSetup setup_;
  Index rows_ = 0;
  ImageShape output_;
  std::vector<Layer> layers_;
  /// Layer i takes values_[i] to values_[i + 1], and gradients_[i + 1] to gradients_[i].
  std::vector<Tensor> values_, gradients_;
};

Network make_mlp(const LayerSetup& setup, Index columns, Index classes);
Network make_cnn(const LayerSetup& setup, const ImageShape& image, Index classes);

}  // namespace gridkeel::apps

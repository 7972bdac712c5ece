#pragma once

#include <optional>

#include "ml/dataset.hpp"
#include "training/descent.hpp"

namespace gridkeel::apps {

struct TrainingOptions : TableOptions {
  bool convolutional = false;
  std::optional<ImageShape> image;
  Schedule schedule;
  Index batch = 32;
  double held_out_share = 0.2;
  ml::ElementType type = ml::ElementType::float32;

  std::string model() const { return convolutional ? "cnn" : "mlp"; }
  std::string precision() const;
};

/// Nothing once --help or --version has been answered.
std::optional<TrainingOptions> parse_training_options(int argc, char** argv);

/// That of --image, or else a square. Refuses one that the table's columns do not fill exactly.
ImageShape image_shape(const TrainingOptions& o, const Dataset& data);

}  // namespace gridkeel::apps

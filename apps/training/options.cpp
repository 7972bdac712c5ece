#include "training/options.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gridkeel::apps {
namespace {

const CommandLine::Choices<ml::ElementType> precisions{{"float", ml::ElementType::float32},
                                                       {"half", ml::ElementType::float16},
                                                       {"bfloat16", ml::ElementType::bfloat16}};

double parse_share(const std::string& text) {
  const double share = parse_number(text);
  if (share < 0 || share >= 1) CommandLine::refuse(text, "a number from 0 to below 1, such as 0.2");
  return share;
}

double parse_rate(const std::string& text) {
  const double rate = parse_number(text);
  if (rate <= 0) CommandLine::refuse(text, "a number above 0, such as 0.01");
  return rate;
}

ImageShape parse_image(const std::string& text) {
  try {
    const GridShape sizes = parse_matrix(text);
    return {.height = sizes.y(), .width = sizes.x(), .channels = sizes.z()};
  } catch (const InvalidArgument&) {
    CommandLine::refuse(text, "an image's size such as 28x28, or 32x32x3 in colour");
  }
}

}  // namespace

std::string TrainingOptions::precision() const { return word_for(type, precisions); }

std::optional<TrainingOptions> parse_training_options(int argc, char** argv) {
  TrainingOptions o{{.app = "train_digits", .suffix = "trained"}};
  CommandLine line(o.app, "Trains a small neural network to tell a table's label from its other columns.",
                   "  train_digits data/pebbles.csv --label rock\n"
                   "  train_digits digits.csv --label digit --model cnn --precision bfloat16 -o loss.svg",
                   o.common);
  line.value("--label", "COLUMN", o.label, parse_text, "The classes, by name or number from 1");
  line.choice("--model", o.convolutional, {{"mlp", false}, {"cnn", true}},
              "For any table (the default), or for one whose rows are images");
  line.value("--image", "WxH[xC]", o.image, parse_image,
             "For cnn: a row's pixels, line by line, and each one's channels\n(default: a grey square)");
  line.value("--epochs", "N", o.schedule.epochs, parse_count, "Passes over the training rows (default 20)");
  line.value("--batch", "N", o.batch, parse_count, "Rows in each step (default 32)");
  line.value("--learning-rate", "R", o.schedule.learning_rate, parse_rate,
             "At the start, from where it falls to 0 (default 0.05)");
  line.value("--momentum", "M", o.schedule.momentum, parse_share, "From 0 to below 1 (default 0.9)");
  line.value("--label-smoothing", "S", o.schedule.label_smoothing, parse_share,
             "The share of each target that is spread over all classes (default 0.1)");
  line.value("--hold-out", "SHARE", o.held_out_share, parse_share,
             "Of the rows, for the score (default 0.2); 0 scores the training rows");
  line.choice("--precision", o.type, precisions, "Of the layers (default float); the weights stay float");
  line.flag("--probabilities", o.probabilities, "Also write each class's probability");
  add_common_table_options(line, o, "the learning curve");
  if (!line.read(argc, argv)) return std::nullopt;

  if (o.label.empty()) throw InvalidArgument("give the column of classes with --label");
  if (o.image && !o.convolutional) throw InvalidArgument("--image needs --model cnn");
  complete_table_options(o);
  return o;
}

ImageShape image_shape(const TrainingOptions& o, const Dataset& data) {
  const Index side = std::llround(std::sqrt(static_cast<double>(data.columns)));
  const ImageShape image = o.image.value_or(ImageShape{side, side});
  if (image.size() == data.columns) return image;
  const std::string found = fmt::format("{} gives {}", o.table, counted(data.columns, "column"));
  if (o.image) throw InvalidArgument(fmt::format("{}, but --image needs {}", found, image.size()));
  throw InvalidArgument(
      found +
      ", which make no square image; give --image WxH, leave some out with --ignore, or take --model mlp");
}

}  // namespace gridkeel::apps

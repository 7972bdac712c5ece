#include <algorithm>
#include <cmath>

#include "gridkeel/reference/compare.hpp"
#include "support/devices.hpp"
#include "training/descent.hpp"
#include "verify/network.hpp"

using namespace gridkeel;
using namespace gridkeel::apps;
using namespace gridkeel::testing;

namespace {

constexpr ImageShape image{.height = 3, .width = 5, .channels = 2};
constexpr Index classes = 3;
const Rows all_rows{0, 1, 2, 3, 4};

Dataset random_images() {
  std::mt19937 random(3);
  std::vector<double> values(all_rows.size() * image.size());
  for (double& value : values) value = static_cast<double>(random() % 1000);
  return {.rows = std::ssize(all_rows),
          .columns = image.size(),
          .values = HostArray<double>(values),
          .classes = {.names = {"a", "b", "c"}, .codes = {0, 1, 2, 1, 0}}};
}

/// Its batch has room to spare.
Network small_network(const Device& device, bool convolutional, ml::ElementType type) {
  const LayerSetup setup{device, type, 7, std::mt19937_64(4)};
  return convolutional ? make_cnn(setup, image, classes) : make_mlp(setup, image.size(), classes);
}

double reference_loss(const Network& network, const Examples& examples) {
  const std::vector<double> logits = reference_logits(network, examples.inputs(all_rows));
  const std::vector<ml::Label> truth = examples.classes(all_rows);
  double loss = 0;
  for (const Index row : all_rows) {
    double sum = 0;
    for (Index j = 0; j < classes; ++j) sum += std::exp(logits[row * classes + j]);
    loss += std::log(sum) - logits[row * classes + truth[row]];
  }
  return loss;
}

}  // namespace

TEST_CASE("each parameter's gradient is the slope of the reference's loss") {
  const auto device = GENERATE(all_devices());
  const bool convolutional = GENERATE(false, true);
  const Dataset data = random_images();
  const Examples examples(data, all_rows, convolutional);
  Network network = small_network(device, convolutional, ml::ElementType::float32);
  Buffer<float> loss(device, 1);
  find_gradients(network, examples, all_rows, 0, loss);
  CHECK(std::abs(download(loss)[0] - reference_loss(network, examples)) < 1e-4);

  for (const Parameter* parameter : network.parameters()) {
    const std::vector<float> gradient = download_floats(device, parameter->gradient);
    std::vector<float> values = download_floats(device, parameter->value);
    std::vector<double> found, slopes;
    for (std::size_t i = 0; i < values.size(); i += values.size() / 7 + 1) {
      const auto loss_at = [&](float value) {
        values[i] = value;
        upload_floats(device, values, parameter->rounded);
        return reference_loss(network, examples);
      };
      const float start = values[i], above = start + 1e-6F, below = start - 1e-6F;
      slopes.push_back((loss_at(above) - loss_at(below)) / (above - below));
      found.push_back(gradient[i]);
      loss_at(start);
    }
    CHECK(reference::relative_error(found, slopes) < 1e-3);
  }
}

TEST_CASE("the verification of a network notices a wrong probability, label or weight") {
  const auto device = GENERATE(all_devices());
  const bool convolutional = GENERATE(false, true);
  const auto type = GENERATE(ml::ElementType::float32, ml::ElementType::float16, ml::ElementType::bfloat16);
  const Dataset data = random_images();
  const Examples examples(data, all_rows, convolutional);
  Network network = small_network(device, convolutional, type);
  for (const Parameter* parameter : network.parameters()) REQUIRE(parameter->rounded.type() == type);
  REQUIRE_FALSE(
      train(network, examples, {.training = all_rows}, {.epochs = 8}, 0, [](auto&, double) {}).diverged);
  const Predictions predictions = predict(network, examples, all_rows, 0);
  const Labelling right{
      .groups = classes, .labels = predictions.classes, .probabilities = predictions.probabilities};
  const auto passes = [&](const Labelling& labelling) {
    return verify_network(network, examples, labelling, 0) <= network_threshold(type);
  };
  CHECK(passes(right));

  Labelling wrong = right;
  wrong.probabilities[4] += 2 * network_threshold(type);
  CHECK_FALSE(passes(wrong));
  wrong.probabilities[4] = NAN;
  CHECK_FALSE(passes(wrong));
  wrong = right;
  wrong.labels[2] = (wrong.labels[2] + 1) % classes;
  CHECK_FALSE(passes(wrong));
  const Tensor& first_weight = network.parameters()[0]->rounded;
  upload_floats(device, std::vector(first_weight.size(), 0.1F), first_weight);
  CHECK_FALSE(passes(right));
}

TEST_CASE("inputs are scaled by the training rows alone") {
  const Dataset data{.rows = 4,
                     .columns = 2,
                     .values = HostArray<double>(std::vector<double>{1, 0.1, 5, 0.1, 7, 9, -1e80, 9})};
  CHECK(Examples(data, {0, 1}, false).inputs(Rows{0, 1, 2, 3}) ==
        std::vector<float>{-1, 0, 1, 0, 2, 0, -5, 0});
  CHECK(Examples(data, {2}, true).inputs(Rows{2, 1}) == std::vector<float>{-1, 1, -3, -5});
}

TEST_CASE("a split holds out a share of each class, but never its last row") {
  Dataset data{.rows = 31, .classes = {.names = {"a", "b", "c"}, .codes = {2}}};
  for (int row = 1; row < data.rows; ++row) data.classes.codes.push_back(row % 3 == 0 ? 1 : 0);
  const Split split = split_rows(data, 0.6, 0);
  std::vector<int> held(classes), uses(data.rows);
  for (const Index row : split.held_out) ++held[data.classes.codes[row]];
  for (const Rows& rows : {split.training, split.held_out}) {
    for (const Index row : rows) ++uses[row];
  }
  CHECK(held == std::vector{12, 6, 0});
  CHECK(std::ranges::count(uses, 1) == data.rows);
  CHECK(split_rows(data, 0.6, 1).held_out != split.held_out);
}

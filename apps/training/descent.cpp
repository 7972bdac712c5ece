#include "training/descent.hpp"

#include <algorithm>
#include <cmath>

#include "gridkeel/ml/elementwise.hpp"
#include "gridkeel/ml/losses.hpp"
#include "gridkeel/ml/normalization.hpp"
#include "ml/scoring.hpp"

namespace gridkeel::apps {
namespace {

/// A mean's gradients would shrink with the batch until half precision lost them. So the loss is a sum, and
/// the step divides by the batch, in float.
ml::CrossEntropyOptions summed(double label_smoothing) {
  return {.reduction = ml::Reduction::sum, .label_smoothing = label_smoothing};
}

std::span<const Index> batch_from(const Rows& rows, Index first, Index batch) {
  return std::span(rows).subspan(first, std::min(batch, std::ssize(rows) - first));
}

/// velocity = gradient + momentum velocity, and value = value - rate velocity.
void step(const Network& network, double rate, double momentum) {
  const Device& device = network.device();
  for (const Parameter* parameter : network.parameters()) {
    const auto& [value, gradient, velocity, rounded] = *parameter;
    ml::add(device, gradient, velocity, velocity, momentum);
    ml::add(device, value, velocity, value, -rate);
    ml::convert(device, value, rounded);
  }
}

bool has_diverged(double loss, Index classes) {
  return std::isnan(loss) || loss > 10 * std::log(static_cast<double>(classes));
}

}  // namespace

void find_gradients(Network& network, const Examples& examples, std::span<const Index> rows,
                    double label_smoothing, const ml::TensorView& loss) {
  const Device& device = network.device();
  const Buffer<ml::Label> truth = upload(device, examples.classes(rows));
  const Buffer<float> by_loss = upload(device, std::vector{1.0F});
  const Batch logits = network.forward(examples.inputs(rows));
  ml::cross_entropy(device, logits, truth, loss, summed(label_smoothing));
  ml::cross_entropy_backward(device, logits, truth, by_loss, {.first = network.by_logits()},
                             summed(label_smoothing));
  network.backward();
}

Training train(Network& network, const Examples& examples, const Split& split, const Schedule& schedule,
               std::uint64_t seed,
               const std::function<void(const std::vector<EpochLosses>&, double)>& progress) {
  const Device& device = network.device();
  Rows order = split.training;
  const auto rows = static_cast<double>(order.size()), batch = static_cast<double>(network.batch());
  std::mt19937_64 random(seed);
  std::vector<EpochLosses> history;
  Buffer<float> loss(device, 1), total(device, 1);

  for (Index epoch = 0; epoch < schedule.epochs; ++epoch) {
    shuffle_rows(order, random);
    set_zero(device, total);
    for (Index first = 0; first < std::ssize(order); first += network.batch()) {
      const double done = (static_cast<double>(epoch) + static_cast<double>(first) / rows) /
                          static_cast<double>(schedule.epochs);
      progress(history, done);
      find_gradients(network, examples, batch_from(order, first, network.batch()), schedule.label_smoothing,
                     loss);
      step(network, schedule.learning_rate * (1 - done) / batch, schedule.momentum);
      ml::add(device, total, loss, total);  // On the device, so that no step waits for it.
    }
    history.push_back({download(total)[0] / rows,
                       predict(network, examples, split.held_out, schedule.label_smoothing).mean_loss});
    if (has_diverged(history.back().training, network.classes())) return {history, true};
  }
  // No epoch's loss shows what the very last step did.
  const double last_loss = predict(network, examples, split.training, schedule.label_smoothing).mean_loss;
  return {history, has_diverged(last_loss, network.classes())};
}

Predictions predict(Network& network, const Examples& examples, const Rows& rows, double label_smoothing) {
  const Device& device = network.device();
  Predictions result;
  result.probabilities.reserve(rows.size() * network.classes());
  Buffer<float> loss(device, 1);
  const Tensor floats(device, ml::ElementType::float32, {network.batch(), network.classes()});
  double total = 0;
  for (Index first = 0; first < std::ssize(rows); first += network.batch()) {
    const auto batch = batch_from(rows, first, network.batch());
    const Buffer<ml::Label> truth = upload(device, examples.classes(batch));
    const Batch scores = floats.first_rows(std::ssize(batch));
    ml::convert(device, network.forward(examples.inputs(batch)), scores);
    ml::cross_entropy(device, scores, truth, loss, summed(label_smoothing));
    ml::softmax(device, scores, scores);
    total += download(loss)[0];
    for (const float probability : download_floats(device, scores))
      result.probabilities.push_back(probability);
  }
  result.mean_loss = rows.empty() ? NAN : total / static_cast<double>(rows.size());
  result.classes = likeliest_classes(result.probabilities, network.classes());
  return result;
}

}  // namespace gridkeel::apps

// Trains a classifier from gridkeel::ml's operators alone. training/layers.cpp calls them for each layer,
// training/network.cpp chains the layers, and training/descent.cpp has the loss and the optimiser.

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "ml/categories.hpp"
#include "ml/scoring.hpp"
#include "training/report.hpp"
#include "verify/network.hpp"

namespace gridkeel::apps {
namespace {

constexpr const char* name = "train_digits";

/// Such a class is never held out, and is most likely another's name, mistyped.
void warn_of_a_lone_row(Dataset& data) {
  const auto classes = shuffled_classes(data, 0);
  const auto lone = std::ranges::find_if(classes, [](const Rows& rows) { return rows.size() == 1; });
  if (lone == classes.end()) return;
  data.warnings.push_back(fmt::format("row {} alone has the class {}; check its spelling",
                                      data.table_row(lone->front()) + 1,
                                      shown(data.classes.names[lone - classes.begin()])));
}

Split hold_rows_out(const TrainingOptions& o, const Dataset& data) {
  Split split = split_rows(data, o.held_out_share, o.seed);
  if (o.held_out_share > 0 && split.held_out.empty()) {
    if (data.classes.names.size() == split.training.size()) {
      throw InvalidArgument(
          fmt::format("{}: every row has a class of its own; check --label, or make --hold-out 0", o.table));
    }
    throw InvalidArgument(
        fmt::format("{}: no class has rows enough to hold {:g} of them out; raise --hold-out, or make it 0",
                    o.table, o.held_out_share));
  }
  return split;
}

Network make_network(const TrainingOptions& o, const Device& device, const Dataset& data,
                     const Split& split) {
  const LayerSetup setup{device, o.type, std::min(o.batch, std::ssize(split.training)),
                         std::mt19937_64(o.seed)};
  const Index classes = std::ssize(data.classes.names);
  return o.convolutional ? make_cnn(setup, image_shape(o, data), classes)
                         : make_mlp(setup, data.columns, classes);
}

/// Every row's class and probabilities.
Labelling label_rows(const TrainingOptions& o, Network& network, const Dataset& data,
                     const Examples& examples, const Split& split) {
  Rows all(data.rows);
  std::iota(all.begin(), all.end(), 0);
  Predictions predictions = predict(network, examples, all, o.schedule.label_smoothing);
  Labelling labelling{.noun = "class",
                      .groups = network.classes(),
                      .names = data.classes.names,
                      .labels = std::move(predictions.classes),
                      .probabilities = std::move(predictions.probabilities),
                      .truth = data.classes.codes,
                      .held_out = std::vector<bool>(data.rows)};
  for (const Index row : split.held_out) labelling.held_out[row] = true;
  return labelling;
}

ExitStatus train_classifier(const TrainingOptions& o) {
  Console console(name, o.common);
  auto opening = start_opening_device(o.common.device, o.memory_limit);
  Dataset data = read_dataset(o, false, std::nullopt);
  check_classes(o, data);
  warn_of_a_lone_row(data);
  require_room_for_probabilities(o, data, std::ssize(data.classes.names));
  require_host_memory(o.table, static_cast<double>(data.rows) * sizeof(double) * data.classes.names.size());
  const Split split = hold_rows_out(o, data);
  const Examples examples(data, split.training, o.convolutional);
  const ChosenDevice chosen = opening.get();
  Network network = make_network(o, chosen.device, data, split);
  describe_dataset(console, o, data, chosen, o.precision());
  describe_network(console, o, data, network, split);

  const auto show_progress = [&](const std::vector<EpochLosses>& so_far, double done) {
    console.progress(describe_epoch(o, so_far), done);
  };
  const Training training = train(network, examples, split, o.schedule, o.seed, show_progress);
  describe_losses(console, training.history);
  std::optional<Labelling> labelling;
  if (!training.diverged) labelling = label_rows(o, network, data, examples, split);

  ExitStatus status = ExitStatus::done;
  std::string headline;
  console["status"] = labelling ? "trained" : "diverged";
  if (labelling) {
    headline = describe_accuracy(console, data, split, *labelling);
    console.say(headline);
    if (o.verify)
      status =
          console.verdict(verify_network(network, examples, *labelling, o.seed), network_threshold(o.type));
    if (!o.probabilities) labelling->probabilities.clear();
  } else {
    headline = fmt::format("training diverged in epoch {}", training.history.size());
    console.complain(fmt::format("{}, so no classes are written; try a --learning-rate below {:g}", headline,
                                 o.schedule.learning_rate));
    console["accuracy"] = nullptr;
    status = ExitStatus::not_converged;
  }
  write_results(console, o, data, training.history, labelling, headline);
  console.finish();
  return status;
}

}  // namespace
}  // namespace gridkeel::apps

int main(int argc, char** argv) {
  using namespace gridkeel::apps;
  return run(name, argc, argv, parse_training_options, train_classifier);
}

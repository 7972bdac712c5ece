#include "training/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gridkeel/io/text.hpp"
#include "ml/scoring.hpp"
#include "plot/line_plot.hpp"

namespace gridkeel::apps {
namespace {

/// The same classes, in which only these rows have weight.
Dataset counting_only(const Dataset& data, const Rows& rows) {
  Dataset part{.rows = data.rows, .weights = std::vector<double>(data.rows)};
  for (const Index row : rows) part.weights[row] = 1;
  return part;
}

void warn_if_nothing_was_learnt(Console& console, const Labelling& labelling, const Rows& training,
                                Index misclassified) {
  std::vector<Index> sizes(labelling.groups);
  for (const Index row : training) ++sizes[labelling.truth[row]];
  if (std::ssize(training) - misclassified > std::ranges::max(sizes)) return;
  console.warn(
      "the network does no better than to name the commonest class; try more --epochs, or another "
      "--learning-rate");
}

LinePlot learning_curves(const std::vector<EpochLosses>& history) {
  Curve training{.label = "training rows"}, held_out{.label = "held-out rows"};
  double epoch = 0;
  for (const EpochLosses& losses : history) {
    training.points.push_back({++epoch, losses.training});
    if (!std::isnan(losses.held_out)) held_out.points.push_back({epoch, losses.held_out});
  }
  LinePlot plot{.x_label = "epoch", .y_label = "cross-entropy", .curves = {training}};
  if (!held_out.points.empty()) plot.curves.push_back(held_out);
  return plot;
}

Json recorded_options(const TrainingOptions& o, const Json& result) {
  Json options{{"model", o.model()},
               {"epochs", o.schedule.epochs},
               {"batch", o.batch},
               {"learning_rate", o.schedule.learning_rate},
               {"momentum", o.schedule.momentum},
               {"label_smoothing", o.schedule.label_smoothing},
               {"hold_out", o.held_out_share}};
  if (result.contains("image")) options["image"] = result["image"];
  return options;
}

}  // namespace

void describe_network(Console& console, const TrainingOptions& o, const Dataset& data, const Network& network,
                      const Split& split) {
  std::string images;
  if (o.convolutional) {
    const auto [height, width, channels] = image_shape(o, data);
    images =
        fmt::format(" of {}x{}{} images", width, height, channels > 1 ? fmt::format("x{}", channels) : "");
    console["image"] = {width, height, channels};
  }
  console.say(fmt::format("{} with {} parameters, for {} classes{}; {} to train on, and {} held out",
                          o.model(), network.parameter_count(), network.classes(), images,
                          counted(std::ssize(split.training), "row"), split.held_out.size()));
  console["model"] = o.model();
  console["parameters"] = network.parameter_count();
  console["classes"] = data.classes.names;
  console["training_rows"] = split.training.size();
  console["held_out_rows"] = split.held_out.size();
}

std::string describe_epoch(const TrainingOptions& o, const std::vector<EpochLosses>& history) {
  const std::string epoch = fmt::format("epoch {} of {}", history.size() + 1, o.schedule.epochs);
  return history.empty() ? epoch : fmt::format("{}, loss {:.4g}", epoch, history.back().training);
}

void describe_losses(Console& console, const std::vector<EpochLosses>& history) {
  const double last = history.back().training;
  console.say(fmt::format("{}, with a loss of {} in the last", counted(std::ssize(history), "epoch"),
                          std::isnan(last) ? "NaN" : fmt::format("{:.4g}", last)));
  console["epochs"] = history.size();
  for (const EpochLosses& losses : history) {
    console["training_losses"].push_back(losses.training);
    console["held_out_losses"].push_back(losses.held_out);
  }
}

std::string describe_accuracy(Console& console, const Dataset& data, const Split& split,
                              const Labelling& labelling) {
  const bool holds_out = !split.held_out.empty();
  const Score training = score(counting_only(data, split.training), labelling.truth, labelling.labels);
  warn_if_nothing_was_learnt(console, labelling, split.training, training.misclassified);
  report_training_score(console, training, holds_out);
  return report_score(console, counting_only(data, holds_out ? split.held_out : split.training), labelling,
                      labelling.labels, holds_out ? "held-out" : "training");
}

void write_results(Console& console, const TrainingOptions& o, const Dataset& data,
                   const std::vector<EpochLosses>& history, const std::optional<Labelling>& labelling,
                   const std::string& headline) {
  console.progress("writing", 1);
  const io::Provenance provenance = provenance_of(o, recorded_options(o, console.result()), console.result());
  std::vector<std::string> written;
  for (const std::string& output : o.outputs) {
    if (extension_of(output) == ".svg") {
      LinePlot plot = learning_curves(history);
      plot.title = std::filesystem::path(file_of(o.table)).filename();
      plot.subtitle = o.model() + ": " + headline;
      io::write_text(output, to_svg(plot));
    } else if (labelling) {
      write_labels(output, data, *labelling, provenance, console);
    } else {
      continue;
    }
    written.push_back(output);
  }
  console.describe_outputs(written);
}

}  // namespace gridkeel::apps

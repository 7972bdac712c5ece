#include <fmt/core.h>

#include <algorithm>

#include "gridkeel/ml/bayes.hpp"
#include "ml/categories.hpp"
#include "ml/scoring.hpp"
#include "verify/ml.hpp"

namespace gridkeel::apps {
namespace {

constexpr const char* name = "bayes_classify";

using ml::Likelihood;
using Labels = std::vector<ml::Label>;

const CommandLine::Choices<Likelihood> likelihoods{{"gaussian", Likelihood::gaussian},
                                                   {"multinomial", Likelihood::multinomial},
                                                   {"bernoulli", Likelihood::bernoulli},
                                                   {"categorical", Likelihood::categorical}};

struct Options : TableOptions {
  ml::BayesOptions method;
  bool equal_priors = false;
  Index folds = 5;
};

std::optional<Options> parse_options(int argc, char** argv) {
  Options o{{.app = name, .suffix = "classes"}};
  std::optional<double> threshold;
  CommandLine line(name, "Learns to tell a table's label from its other columns, by naive Bayes.",
                   "  bayes_classify data/pebbles.csv --label rock --save rocks.h5\n"
                   "  bayes_classify data/pebbles.csv --apply rocks.h5 --probabilities -o odds.csv",
                   o.common);
  line.value("--label", "COLUMN", o.label, parse_text,
             "The classes, by name or number from 1; with --apply, to score the model");
  add_fitting_choice(line, o, "--model", o.method.likelihood, likelihoods,
                     "For measurements (the default), counts, yes or no, or words and codes");
  add_table_options(line, o);
  line.flag("--probabilities", o.probabilities, "Also write each class's probability");
  add_fitting_option(line, o, "--folds", "N", o.folds, parse_count,
                     "Of the held-out score (default 5); 1 scores the training rows alone");
  add_fitting_option(
      line, o, "--smoothing", "S", o.method.smoothing, parse_magnitude,
      "Added to every count (default 1); for the Gaussian, this share of the\nlargest variance "
      "is added to each (default 1e-9)");
  add_fitting_option(line, o, "--threshold", "T", threshold, parse_number,
                     "For bernoulli, a value above this is a yes (default 0)");
  add_fitting_choice(line, o, "--priors", o.equal_priors, {{"observed", false}, {"equal", true}},
                     "How likely each class is beforehand (default observed)");
  if (!line.read(argc, argv)) return std::nullopt;

  if (o.fits() && o.label.empty())
    throw InvalidArgument("give the column of classes with --label, or a model with --apply");
  complete_table_options(o);
  if (threshold && o.method.likelihood != Likelihood::bernoulli)
    throw InvalidArgument("--threshold needs --model bernoulli");
  o.method.threshold = threshold.value_or(0);
  o.method.smoothing = o.method.smoothing.value_or(o.method.likelihood == Likelihood::gaussian ? 1e-9 : 1);
  return o;
}

void require_counts(const Options& o, const Dataset& data) {
  const auto find_negative = [](const auto& values) -> Index {
    return std::ranges::find_if(values, [](auto x) { return x < 0; }) - values.begin();
  };
  const Index at = std::visit(find_negative, data.values);
  const Index row = at / data.columns, column = at % data.columns;
  if (row == data.rows) return;
  throw InvalidArgument(fmt::format("{}: {} has {:g}, but the multinomial model takes counts of 0 or more",
                                    o.table, data.describe_cell(row, column), data.at(row, column)));
}

/// Fits a model to all rows, and gives each row's class by a model that has not seen it, unless there is one
/// fold.
std::pair<ml::BayesModel, Labels> fit(const Options& o, const Device& device, const Dataset& data,
                                      Console& console) {
  ml::BayesOptions method = o.method;
  method.classes = std::ssize(data.classes.names);
  for (const auto& names : data.names.categories) method.categories.push_back(std::ssize(names));
  if (o.equal_priors) method.priors.assign(method.classes, 1);
  const Buffer<ml::Label> truth = upload(device, data.classes.codes);
  const auto fit_to = [&](const auto& points) { return ml::fit_bayes(device, points, truth.span(), method); };
  ml::BayesModel model = with_points(data, data.weights, fit_to);

  const Index folds = std::min(o.folds, rows_with_weight(data));
  console["folds"] = folds;
  if (folds == 1) return {std::move(model), std::vector<ml::Label>{}};
  double done = 0;
  const auto fit_and_predict = [&](const std::vector<double>& weights) {
    console.progress("holding rows out", ++done / static_cast<double>(folds + 1));
    return with_points(data, weights, [&](const auto& points) {
      return download(ml::predict(device, fit_to(points), points));
    });
  };
  try {
    return {std::move(model), predict_held_out(data, folds, o.seed, fit_and_predict)};
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("with a fold held out, which --folds 1 avoids: {}", error.what()));
  }
}

/// Gives the summary's line on the result.
std::string describe_scores(Console& console, const Options& o, const Dataset& data,
                            const Labelling& labelling, const Labels& held_out) {
  if (labelling.truth.empty()) {
    console["accuracy"] = nullptr;
    return "no --label, so no score";
  }
  const Labels& predicted = held_out.empty() ? labelling.labels : held_out;
  const char* const rows = !o.fits() ? "new" : (held_out.empty() ? "training" : "held-out");
  if (o.fits())
    report_training_score(console, score(data, labelling.truth, labelling.labels), !held_out.empty());
  return report_score(console, data, labelling, predicted, rows);
}

ExitStatus classify(const Options& o) {
  Console console(name, o.common);
  auto opening = start_opening_device(o.common.device, o.memory_limit);
  const auto saved = read_own_model(o);
  ml::BayesModel model{.likelihood = o.method.likelihood};
  if (saved) model = std::get<ml::BayesModel>(saved->model);
  Dataset data = read_dataset(o, model.likelihood == Likelihood::categorical, saved);
  if (model.likelihood == Likelihood::multinomial) require_counts(o, data);
  if (!saved) check_classes(o, data);
  if (saved && model.likelihood == Likelihood::categorical) renumber_categories(data, model, saved->names);
  Labelling labelling{.noun = "class"};
  labelling.names = saved ? names_or_numbers(saved->names.classes, model.classes()) : data.classes.names;
  labelling.groups = std::ssize(labelling.names);
  labelling.truth = renumber_classes(data, labelling.names);
  require_room_for_probabilities(o, data, labelling.groups);
  const ChosenDevice chosen = opening.get();
  describe_dataset(console, o, data, chosen);
  const std::string likelihood = word_for(model.likelihood, likelihoods);
  console.say(fmt::format("{} model of {}", likelihood, counted(labelling.groups, "class", "classes")));
  console["model"] = likelihood;
  console["classes"] = labelling.names;

  Labels held_out;
  naming_file(o.table, [&] {
    const Device& device = chosen.device;
    if (o.fits()) std::tie(model, held_out) = fit(o, device, data, console);
    with_points(data, {}, [&](const auto& points) {
      labelling.labels = download(ml::predict(device, model, points));
      if (o.probabilities)
        labelling.probabilities = download_doubles(ml::probabilities(device, model, points));
    });
  });
  const std::string headline = describe_scores(console, o, data, labelling, held_out);
  console.say(headline);
  ExitStatus status = ExitStatus::done;
  if (o.verify) {
    std::optional<BayesFitting> fitting;
    if (o.fits()) fitting = {*o.method.smoothing, o.equal_priors};
    status = console.verdict(verify_bayes(data, model, labelling, fitting, o.seed), ml_threshold);
  }

  const Json own_options{{"model", likelihood},
                         {"smoothing", *o.method.smoothing},
                         {"threshold", o.method.threshold},
                         {"priors", o.equal_priors ? "equal" : "observed"},
                         {"folds", o.folds}};
  console.describe_outputs(write_outputs(o, data, {model, data.names}, labelling, headline,
                                         provenance_of(o, own_options, console.result()), console));
  console.finish();
  return status;
}

}  // namespace
}  // namespace gridkeel::apps

int main(int argc, char** argv) {
  using namespace gridkeel::apps;
  return run(name, argc, argv, parse_options, classify);
}

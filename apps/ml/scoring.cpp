#include "ml/scoring.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace gridkeel::apps {
namespace {

/// [row]. A row with no weight is in the first fold, but takes no turn.
std::vector<Index> deal_folds(const Dataset& data, Index folds, std::uint64_t seed) {
  std::vector<Index> fold_of(data.rows);
  Index turn = 0;
  for (const std::vector<Index>& rows : shuffled_classes(data, seed)) {
    for (const Index row : std::views::reverse(rows)) fold_of[row] = turn++ % folds;
  }
  return fold_of;
}

std::string in_words(const Score& result, const std::string& rows) {
  return fmt::format("accuracy {:.2f}% on {} rows ({} misclassified)", 100 * result.accuracy, rows,
                     result.misclassified);
}

}  // namespace

Score score(const Dataset& data, const std::vector<ml::Label>& truth,
            const std::vector<ml::Label>& predicted) {
  double right = 0;
  double total = 0;
  Index misclassified = 0;
  for (Index row = 0; row < data.rows; ++row) {
    total += data.weight(row);
    if (truth[row] == predicted[row]) {
      right += data.weight(row);
    } else if (data.weight(row) > 0) {
      ++misclassified;
    }
  }
  return {right / total, misclassified};
}

std::vector<std::vector<double>> confusion(const Dataset& data, Index classes,
                                           const std::vector<ml::Label>& truth,
                                           const std::vector<ml::Label>& predicted) {
  std::vector<std::vector<double>> weights(classes, std::vector<double>(classes));
  for (Index row = 0; row < data.rows; ++row) {
    if (truth[row] >= 0) weights[truth[row]][predicted[row]] += data.weight(row);
  }
  return weights;
}

std::vector<ml::Label> likeliest_classes(const std::vector<double>& probabilities, Index classes) {
  std::vector<ml::Label> labels;
  for (auto row = probabilities.begin(); row != probabilities.end(); row += classes)
    labels.push_back(static_cast<ml::Label>(std::max_element(row, row + classes) - row));
  return labels;
}

std::string report_score(Console& console, const Dataset& data, const Labelling& labelling,
                         const std::vector<ml::Label>& predicted, const std::string& rows) {
  constexpr Index most_confused = 100;
  const Score result = score(data, labelling.truth, predicted);
  console["accuracy"] = result.accuracy;
  console["misclassified"] = result.misclassified;
  console["scored_on"] = rows;
  if (labelling.groups <= most_confused)
    console["confusion"] = confusion(data, labelling.groups, labelling.truth, predicted);
  return in_words(result, rows);
}

void report_training_score(Console& console, const Score& training, bool in_summary) {
  console["training_accuracy"] = training.accuracy;
  console["training_misclassified"] = training.misclassified;
  if (in_summary) console.say(in_words(training, "training"));
}

void shuffle_rows(std::vector<Index>& rows, std::mt19937_64& random) {
  for (std::size_t left = rows.size(); left > 0; --left) std::swap(rows[random() % left], rows[left - 1]);
}

std::vector<std::vector<Index>> shuffled_classes(const Dataset& data, std::uint64_t seed) {
  std::vector<std::vector<Index>> members(data.classes.names.size());
  for (Index row = 0; row < data.rows; ++row) {
    if (data.weight(row) > 0) members[data.classes.codes[row]].push_back(row);
  }
  std::mt19937_64 random(seed);
  for (std::vector<Index>& rows : members) shuffle_rows(rows, random);
  return members;
}

Index rows_with_weight(const Dataset& data) { return data.rows - std::ranges::count(data.weights, 0.0); }

std::vector<ml::Label> predict_held_out(const Dataset& data, Index folds, std::uint64_t seed,
                                        const FitAndPredict& fit_and_predict) {
  const std::vector<Index> fold_of = deal_folds(data, folds, seed);
  std::vector<ml::Label> held_out(data.rows);
  std::vector<double> weights(data.rows);
  for (Index fold = 0; fold < folds; ++fold) {
    for (Index row = 0; row < data.rows; ++row) weights[row] = fold_of[row] == fold ? 0 : data.weight(row);
    const std::vector<ml::Label> predicted = fit_and_predict(weights);
    for (Index row = 0; row < data.rows; ++row) {
      if (fold_of[row] == fold) held_out[row] = predicted[row];
    }
  }
  return held_out;
}

}  // namespace gridkeel::apps

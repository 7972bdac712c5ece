#pragma once

// How well a classifier does.

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "ml/outputs.hpp"

namespace gridkeel::apps {

struct Score {
  /// The share of the weight that is classified rightly.
  double accuracy = 0;
  /// Rows with weight.
  Index misclassified = 0;
};

Score score(const Dataset& data, const std::vector<ml::Label>& truth,
            const std::vector<ml::Label>& predicted);

/// [true class, predicted class]: the rows' weight.
std::vector<std::vector<double>> confusion(const Dataset& data, Index classes,
                                           const std::vector<ml::Label>& truth,
                                           const std::vector<ml::Label>& predicted);

/// [row], from probabilities [row, class].
std::vector<ml::Label> likeliest_classes(const std::vector<double>& probabilities, Index classes);

/// Adds the keys of the main score, and gives the summary's line on it. `rows` is a word for those scored.
std::string report_score(Console& console, const Dataset& data, const Labelling& labelling,
                         const std::vector<ml::Label>& predicted, const std::string& rows);
void report_training_score(Console& console, const Score& training, bool in_summary);

/// Unlike std::shuffle, it gives one order with every standard library.
void shuffle_rows(std::vector<Index>& rows, std::mt19937_64& random);

/// [class]: its rows that have weight, shuffled.
std::vector<std::vector<Index>> shuffled_classes(const Dataset& data, std::uint64_t seed);

/// How many rows have weight. Each fold needs one.
Index rows_with_weight(const Dataset& data);

/// Fits to all rows with these weights, and labels all rows.
using FitAndPredict = std::function<std::vector<ml::Label>(const std::vector<double>& weights)>;

/// [row]: its class by a model that has not seen it. Each class is shuffled and dealt out to the folds, and
/// each fold in turn is fitted with no weight, so that no row is copied.
std::vector<ml::Label> predict_held_out(const Dataset& data, Index folds, std::uint64_t seed,
                                        const FitAndPredict& fit_and_predict);

}  // namespace gridkeel::apps

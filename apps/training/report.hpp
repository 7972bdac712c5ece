#pragma once

// What train_digits says and writes.

#include <string>
#include <vector>

#include "ml/outputs.hpp"
#include "training/options.hpp"

namespace gridkeel::apps {

void describe_network(Console& console, const TrainingOptions& o, const Dataset& data, const Network& network,
                      const Split& split);

/// The progress bar's words.
std::string describe_epoch(const TrainingOptions& o, const std::vector<EpochLosses>& history);

void describe_losses(Console& console, const std::vector<EpochLosses>& history);

/// Gives the summary's line on the result.
std::string describe_accuracy(Console& console, const Dataset& data, const Split& split,
                              const Labelling& labelling);

/// Without a labelling, it writes the learning curves alone. `headline` stands above them.
void write_results(Console& console, const TrainingOptions& o, const Dataset& data,
                   const std::vector<EpochLosses>& history, const std::optional<Labelling>& labelling,
                   const std::string& headline);

}  // namespace gridkeel::apps

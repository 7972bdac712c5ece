#pragma once

// What --verify does for train_digits.

#include "ml/outputs.hpp"
#include "training/examples.hpp"
#include "training/network.hpp"

namespace gridkeel::apps {

double network_threshold(ml::ElementType type);

/// [row, class], by the reference's operators from the network's rounded parameters.
std::vector<double> reference_logits(const Network& network, const std::vector<float>& rows);

/// The largest error of a row's label or probabilities, over a sample of the rows.
double verify_network(const Network& network, const Examples& examples, const Labelling& labelling,
                      std::uint64_t seed);

}  // namespace gridkeel::apps

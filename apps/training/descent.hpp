#pragma once

// Stochastic gradient descent on the cross-entropy.

#include <functional>

#include "training/examples.hpp"
#include "training/network.hpp"

namespace gridkeel::apps {

struct Schedule {
  Index epochs = 20;
  /// At the first step. It falls in a straight line to 0.
  double learning_rate = 0.05;
  double momentum = 0.9;
  double label_smoothing = 0.1;
};

/// Means over rows.
struct EpochLosses {
  /// Each row's as the epoch came to it.
  double training = 0;
  /// At the epoch's end. NaN if no row is held out.
  double held_out = 0;
};

struct Training {
  std::vector<EpochLosses> history;
  /// Whether the loss became NaN, or ten times that of calling every class equally likely.
  bool diverged = false;
};

/// Leaves each parameter's gradient of the rows' summed loss, and that sum in the float `loss`.
void find_gradients(Network& network, const Examples& examples, std::span<const Index> rows,
                    double label_smoothing, const ml::TensorView& loss);

/// Ends early, after an epoch that diverged. `progress` gets the epochs so far and the share done.
Training train(Network& network, const Examples& examples, const Split& split, const Schedule& schedule,
               std::uint64_t seed,
               const std::function<void(const std::vector<EpochLosses>&, double)>& progress);

struct Predictions {
  double mean_loss = 0;
  /// [row, class].
  std::vector<double> probabilities;
  /// [row]: the likeliest class.
  std::vector<ml::Label> classes;
};

Predictions predict(Network& network, const Examples& examples, const Rows& rows, double label_smoothing);

}  // namespace gridkeel::apps

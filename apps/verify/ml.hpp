#pragma once

// What --verify does for the table apps. The reference takes a sample of the rows where all would be slow.

#include <optional>

#include "ml/outputs.hpp"

namespace gridkeel::apps {

constexpr double ml_threshold = 1e-6;

/// For row i of the sample: how much less probable its label is than the best, and its probabilities' error.
double posterior_error(const Labelling& labelling, const std::vector<Index>& rows,
                       const std::vector<std::int32_t>& best, const std::vector<double>& expected);

/// The largest of: how much farther a row's centre is than its nearest; the inertia's error; and, for a fit
/// that converged at `tolerance`, what one more step would gain beyond 100 times that. All are relative.
double verify_kmeans(const Dataset& data, const ml::KMeansModel& model, const Labelling& labelling,
                     double inertia, std::optional<double> tolerance, std::uint64_t seed);

/// The settings of an EM run that converged.
struct Converged {
  double tolerance = 0, regularisation = 0;
};

/// The largest error of a row's label, log-density or probabilities, and of the log-likelihood. If the sample
/// is all rows, also the BIC's, and what one more step would change beyond 100 times the tolerance.
double verify_mixture(const Dataset& data, const ml::MixtureModel& model, const Labelling& labelling,
                      double log_likelihood, double bic, std::optional<Converged> converged,
                      std::uint64_t seed);

struct BayesFitting {
  double smoothing = 0;
  bool equal_priors = false;
};

/// The largest error of a row's label or probabilities. For a model that was fitted to these rows, also the
/// largest relative error of its numbers.
double verify_bayes(const Dataset& data, const ml::BayesModel& model, const Labelling& labelling,
                    std::optional<BayesFitting> fitting, std::uint64_t seed);

}  // namespace gridkeel::apps

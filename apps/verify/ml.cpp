#include "verify/ml.hpp"

#include <algorithm>
#include <cmath>

#include "gridkeel/reference/bayes.hpp"
#include "gridkeel/reference/clustering.hpp"
#include "verify/worse.hpp"

namespace gridkeel::apps {
namespace {

using Values = std::vector<double>;

/// A step may gain more than the one before it, which is all that a stopping rule sees.
constexpr double tolerances_allowed = 100;

/// As many rows as the reference takes about a second for.
std::vector<Index> rows_to_check(const Dataset& data, Index work_per_row, std::uint64_t seed) {
  constexpr Index work = 500'000'000, overhead = 500, least_rows = 100;
  return sample_rows(data.rows, std::max(work / (work_per_row + overhead), least_rows), seed);
}

double error_beside(double actual, double expected, double floor) {
  return actual == expected ? 0 : std::abs(actual - expected) / (std::abs(expected) + floor);
}

bool labels_are_in_range(const Labelling& labelling) {
  return std::ranges::all_of(labelling.labels, [&](ml::Label j) { return j >= 0 && j < labelling.groups; });
}

/// Over all rows, by their labels, which takes one pass whatever k is.
struct ClusterSums {
  double inertia = 0;
  /// Of moving each centre to the mean of its rows.
  double gain = 0;
  /// An inertia below this is within the rounding of the centres.
  double floor = 0;
};

ClusterSums sum_clusters(const Dataset& data, const ml::KMeansModel& model,
                         const std::vector<ml::Label>& labels) {
  const Index d = data.columns;
  ClusterSums sums;
  Values sizes(model.clusters()), offsets(model.centres.size());
  for (Index row = 0; row < data.rows; ++row) {
    const double weight = data.weight(row);
    sizes[labels[row]] += weight;
    for (Index i = 0; i < d; ++i) {
      const double x = data.at(row, i);
      const double offset = x - model.centres[labels[row] * d + i];
      offsets[labels[row] * d + i] += weight * offset;
      sums.inertia += weight * offset * offset;
      sums.floor += 1e-18 * weight * x * x;
    }
  }
  for (Index i = 0; i < std::ssize(offsets); ++i) {
    if (sizes[i / d] > 0) sums.gain += offsets[i] / sizes[i / d] * offsets[i];
  }
  return sums;
}

reference::Bayes fit_like(const ml::BayesModel& model, const Dataset& data,
                          const std::vector<ml::Label>& labels, double smoothing) {
  const reference::Samples all = gather_rows(data, sample_rows(data.rows, data.rows, 0));
  const auto k = static_cast<int>(model.classes());
  using enum ml::Likelihood;
  if (model.likelihood == gaussian) return reference::fit_gaussian_bayes(all, labels, k, smoothing);
  if (model.likelihood == multinomial) return reference::fit_multinomial_bayes(all, labels, k, smoothing);
  if (model.likelihood == bernoulli)
    return reference::fit_bernoulli_bayes(all, labels, k, smoothing, model.threshold);
  return reference::fit_categorical_bayes(all, labels, k, smoothing, model.categories);
}

double parameter_error(const ml::BayesModel& model, const reference::Bayes& expected) {
  double error = 0;
  const auto compare = [&](const Values& actual, const Values& right, const auto& floor) {
    if (actual.size() != right.size()) error = INFINITY;
    for (std::size_t i = 0; i < std::min(actual.size(), right.size()); ++i)
      error = worse(error, error_beside(actual[i], right[i], floor(i)));
  };
  const auto tiny = [](std::size_t) { return 1e-12; };
  compare(model.priors, expected.priors, tiny);
  compare(model.probabilities, expected.probabilities, tiny);
  compare(model.means, expected.means, [&](std::size_t i) { return std::sqrt(expected.variances[i]); });
  compare(model.variances, expected.variances,
          [&](std::size_t i) { return 1e-18 * expected.means[i] * expected.means[i]; });
  return error;
}

}  // namespace

double posterior_error(const Labelling& labelling, const std::vector<Index>& rows,
                       const std::vector<std::int32_t>& best, const Values& expected) {
  const Index k = labelling.groups;
  double error = 0;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    error = worse(error, expected[i * k + best[i]] - expected[i * k + labelling.labels[rows[i]]]);
    for (Index j = 0; j < k && !labelling.probabilities.empty(); ++j)
      error = worse(error, std::abs(labelling.probabilities[rows[i] * k + j] - expected[i * k + j]));
  }
  return error;
}

double verify_kmeans(const Dataset& data, const ml::KMeansModel& model, const Labelling& labelling,
                     double inertia, std::optional<double> tolerance, std::uint64_t seed) {
  if (!labels_are_in_range(labelling)) return INFINITY;
  const std::vector<Index> rows = rows_to_check(data, std::ssize(model.centres), seed);
  const reference::Nearest nearest = reference::nearest_centres(gather_rows(data, rows), model.centres);
  double error = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const ml::Label label = labelling.labels[rows[i]];
    if (label == nearest.labels[i]) continue;
    const auto centre = model.centres.begin() + label * data.columns;
    const double distance =
        reference::nearest_centres(gather_rows(data, {rows[i]}), {centre, centre + data.columns})
            .squared_distances[0];
    error = worse(error, error_beside(nearest.squared_distances[i], distance, 0));
  }
  const ClusterSums sums = sum_clusters(data, model, labelling.labels);
  error = worse(error, error_beside(inertia, std::ssize(rows) == data.rows ? nearest.inertia : sums.inertia,
                                    sums.floor));
  if (!tolerance || sums.gain == 0) return error;
  return worse(error, sums.gain / (sums.inertia + sums.floor) - tolerances_allowed * *tolerance);
}

double verify_mixture(const Dataset& data, const ml::MixtureModel& model, const Labelling& labelling,
                      double log_likelihood, double bic, std::optional<Converged> converged,
                      std::uint64_t seed) {
  if (!labels_are_in_range(labelling)) return INFINITY;
  constexpr Index passes = 4, exponential = 20;
  const Index per_component = data.columns * data.columns + exponential;
  const std::vector<Index> rows = rows_to_check(data, passes * model.components() * per_component, seed);
  const reference::Samples sample = gather_rows(data, rows);
  const reference::Mixture mixture = reference::to_mixture(model);
  const reference::Expectation expected = reference::expectation(sample, mixture);
  double error = posterior_error(labelling, rows, expected.labels, expected.responsibilities);
  for (std::size_t i = 0; i < rows.size(); ++i)
    error = worse(error, error_beside(labelling.log_densities[rows[i]], expected.log_densities[i], 1));

  double total_weight = 0;
  double sum = 0;
  for (Index row = 0; row < data.rows; ++row) {
    total_weight += data.weight(row);
    if (data.weight(row) > 0) sum += data.weight(row) * labelling.log_densities[row];
  }
  error = worse(error, error_beside(log_likelihood, sum, total_weight));
  if (std::ssize(rows) < data.rows) return error;
  error = worse(error, error_beside(bic, expected.bic, total_weight));
  // The textbook has no step for a component that no row belongs to.
  if (!converged || std::ranges::min(model.weights) < 1e-12) return error;
  const reference::Mixture next = reference::em_step(sample, mixture, converged->regularisation);
  const double change = reference::expectation(sample, next).log_likelihood - expected.log_likelihood;
  return worse(error, std::abs(change) / total_weight - tolerances_allowed * converged->tolerance);
}

double verify_bayes(const Dataset& data, const ml::BayesModel& model, const Labelling& labelling,
                    std::optional<BayesFitting> fitting, std::uint64_t seed) {
  if (!labels_are_in_range(labelling)) return INFINITY;
  constexpr Index logarithm = 20;
  const std::vector<Index> rows = rows_to_check(data, logarithm * model.classes() * data.columns, seed);
  reference::Posteriors expected = reference::posteriors(gather_rows(data, rows), reference::to_bayes(model));
  Values probabilities = std::move(expected.log_probabilities);
  for (double& value : probabilities) value = std::exp(value);
  const double error = posterior_error(labelling, rows, expected.labels, probabilities);
  if (!fitting) return error;
  reference::Bayes fitted = fit_like(model, data, labelling.truth, fitting->smoothing);
  if (fitting->equal_priors) std::ranges::fill(fitted.priors, 1.0 / static_cast<double>(model.classes()));
  return worse(error, parameter_error(model, fitted));
}

}  // namespace gridkeel::apps

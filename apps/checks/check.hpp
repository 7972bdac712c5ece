#pragma once

#include <complex>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/reference/compare.hpp"

namespace gridkeel::apps {

using Random = std::mt19937_64;

/// One comparison of a library with its reference, on random input.
struct Check {
  std::string name;
  /// The largest relative error that passes.
  double threshold;
  std::function<double(const Device&, Random&)> measure_error;
};

std::vector<Check> core_checks();
std::vector<Check> solver_checks();
std::vector<Check> poisson_checks();
std::vector<Check> heat_checks();
std::vector<Check> boids_checks();
std::vector<Check> minimization_checks();
std::vector<Check> colony_checks();
/// On a GPU they include cuSPARSE.
std::vector<Check> sparse_checks(const Device& device);
std::vector<Check> signal_checks();
std::vector<Check> wavelet_checks();
std::vector<Check> ml_checks();
std::vector<Check> dense_checks();
std::vector<Check> layer_checks();
std::vector<Check> tree_search_checks();
std::vector<Check> life_checks();
std::vector<Check> monte_carlo_checks();
std::vector<Check> ray_checks();

template <class T>
std::vector<std::complex<T>> random_values(Index count, Random& random) {
  std::normal_distribution<T> normal;
  std::vector<std::complex<T>> values(count);
  for (auto& value : values) value = {normal(random), normal(random)};
  return values;
}

}  // namespace gridkeel::apps

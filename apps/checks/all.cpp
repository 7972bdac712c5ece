#include "checks/all.hpp"

namespace gridkeel::apps {

std::vector<Check> all_checks(const Device& device) {
  std::vector<Check> all;
  for (const auto& checks : {core_checks(), solver_checks(), poisson_checks(), minimization_checks(),
                             colony_checks(), sparse_checks(device), signal_checks(), wavelet_checks(),
                             ml_checks(), dense_checks(), layer_checks(), monte_carlo_checks(), ray_checks(),
                             life_checks(), heat_checks(), boids_checks(), tree_search_checks()}) {
    all.insert(all.end(), checks.begin(), checks.end());
  }
  return all;
}

}  // namespace gridkeel::apps

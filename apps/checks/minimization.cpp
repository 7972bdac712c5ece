#include <cmath>

#include "checks/check.hpp"
#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/solvers/mirror_descent.hpp"
#include "gridkeel/solvers/test_functions.hpp"
#include "verify/lbfgs.hpp"

namespace gridkeel::apps {
namespace {

template <class T>
std::vector<T> uniform_values(Index count, double low, double high, Random& random) {
  std::uniform_real_distribution<T> uniform(low, high);
  std::vector<T> values(count);
  for (T& value : values) value = uniform(random);
  return values;
}

/// Powell's function is convex, so every step enters the history.
template <class T, bool Bounded>
double lbfgs_error(const Device& device, Random& random) {
  constexpr Index n = 1004;
  const Index bounds = Bounded ? n : 0;
  const auto start = uniform_values<T>(n, -2, 2, random);
  const auto lower = uniform_values<T>(bounds, -3, 0.2, random);
  const auto upper = uniform_values<T>(bounds, 0.3, 3, random);
  return lbfgs_direction_error(device, solvers::test_function<T>(device, "powell", n).objective, start, lower,
                               upper, 5, 12);
}

/// On f = c.x, k steps of length t from the centre of the simplex lead to x proportional to exp(-k t c).
double entropic_error(const Device& device, Random& random) {
  constexpr Index n = 5003;
  constexpr Index steps = 10;
  constexpr double step = 0.3;
  const auto costs = uniform_values<double>(n, -1, 1, random);
  const Buffer<double> c = upload(device, costs);
  const auto linear = [&](const Device& on, Span<const double> x, Span<double> gradient) {
    copy(on, c.span(), gradient);
    return dot(on, c, x);
  };
  auto x = upload(device, std::vector<double>(n, 1));
  if (solvers::entropic_mirror_descent(device, linear, x, {.step = step, .max_iterations = steps})
          .iterations != steps)
    return 1;
  std::vector<double> expected(n);
  double total = 0;
  for (Index i = 0; i < n; ++i) total += expected[i] = std::exp(-steps * step * costs[i]);
  for (double& share : expected) share /= total;
  return reference::relative_error(download(x), expected);
}

}  // namespace

std::vector<Check> minimization_checks() {
  return {{"solvers.lbfgs.float", 1e-3, lbfgs_error<float, false>},
          {"solvers.lbfgs.double", 1e-10, lbfgs_error<double, false>},
          {"solvers.lbfgs_b.double", 1e-9, lbfgs_error<double, true>},
          {"solvers.mirror_descent", 1e-12, entropic_error}};
}

}  // namespace gridkeel::apps

#include "gridkeel/solvers/mirror_descent.hpp"

#include <algorithm>
#include <numeric>

#include "gridkeel/reference/compare.hpp"
#include "solvers/objectives.hpp"
#include "support/devices.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;
using reference::relative_error;
using solvers::entropic_mirror_descent;
using solvers::euclidean_mirror_descent;
using Status = solvers::MinimizeStatus;

namespace {

HostFunction linear(const Reals& costs) {
  return [costs](const Reals& x, Reals& g) {
    g = costs;
    return std::inner_product(x.begin(), x.end(), costs.begin(), 0.0);
  };
}

Reals softmax_of_minus(const Reals& costs) {
  Reals shares;
  for (const double cost : costs) shares.push_back(std::exp(-cost));
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return shares;
}

}  // namespace

TEST_CASE("fixed mirror steps follow their formulas") {
  const auto device = GENERATE(all_devices());
  auto x = upload(device, Reals{8, -16, 80});
  const auto report = euclidean_mirror_descent(device, on_host(sum_of_squares), x, {-40, 40},
                                               {.step = 0.25, .max_iterations = 3});
  CHECK(report.status == Status::iteration_limit);
  CHECK(download(x) == Reals{1, -2, 5});

  const Reals costs = uniform_reals(4097, -3, 3, 1);
  auto shares = upload(device, Reals(4097, 7));
  CHECK(entropic_mirror_descent(device, on_host(linear(costs)), shares, {.step = 0.25, .max_iterations = 4})
            .iterations == 4);
  CHECK(relative_error(download(shares), softmax_of_minus(costs)) < 1e-13);
}

TEMPLATE_TEST_CASE("Euclidean mirror descent finds the minimum that L-BFGS-B does", "", float, double) {
  const auto device = GENERATE(all_devices());
  const Index n = GENERATE(1, 33);
  Index trespasses = 0;
  const auto objective = on_host<TestType>(fenced(springs(n, 2), Reals(n, -0.25), Reals(n, 0.5), trespasses));
  auto x = upload(device, std::vector<TestType>(n, 3));
  auto expected = zeros<TestType>(device, n);
  CHECK(euclidean_mirror_descent(device, objective, x, {-0.25, 0.5}).converged());
  CHECK(solvers::lbfgs_b(device, objective, expected, {-0.25, 0.5}).converged());
  CHECK(relative_error(download(x), download(expected)) < (sizeof(TestType) == 4 ? 1e-2 : 1e-5));
  CHECK(trespasses == 0);
}

TEMPLATE_TEST_CASE("entropic mirror descent finds the Gibbs distribution", "", float, double) {
  const auto device = GENERATE(all_devices());
  const Index n = GENERATE(1, 2, 1001);
  const Reals costs = uniform_reals(n, -5, 5, 3);
  const auto free_energy = [&](const Reals& x, Reals& g) {
    double sum = 0;
    for (Index i = 0; i < n; ++i) {
      sum += x[i] * (costs[i] + std::log(x[i]));
      g[i] = costs[i] + std::log(x[i]) + 1;
    }
    return sum;
  };
  auto x = upload(device, as<TestType>(uniform_reals(n, 1, 9, 4)));
  CHECK(entropic_mirror_descent(device, on_host<TestType>(free_energy), x).converged());
  CHECK(relative_error(download(x), softmax_of_minus(costs)) < (sizeof(TestType) == 4 ? 2e-3 : 2e-6));
}

TEMPLATE_TEST_CASE("huge gradients and steps do not overflow on the simplex", "", float, double) {
  const auto device = GENERATE(all_devices());
  const auto step = GENERATE(std::optional<double>(), std::optional(1.0), std::optional(1e300));
  auto x = upload(device, std::vector<TestType>(4, std::numeric_limits<TestType>::max()));
  CHECK(entropic_mirror_descent(device, on_host<TestType>(linear({1e30, -2e30, -1e30, 0})), x, {.step = step})
            .converged());
  const auto end = download(x);
  CHECK(end[1] == 1);
  CHECK(std::ranges::min(end) > 0);
}

TEST_CASE("mirror descent steps back from NaN, and tells its failures apart") {
  const auto device = GENERATE(all_devices());
  const auto status = [&](const HostFunction& function, const solvers::MirrorDescentOptions& options = {}) {
    return euclidean_mirror_descent(device, on_host(function), upload(device, Reals{10, 3}), {}, options)
        .status;
  };
  const auto uphill = [](const Reals& x, Reals& g) {
    const double value = sum_of_squares(x, g);
    g = {-g[0], -g[1]};
    return value;
  };
  CHECK(status(log_barrier) == Status::converged);
  CHECK(status(log_barrier, {.step = 100}) == Status::not_finite);
  CHECK(status([](const Reals&, Reals&) { return not_a_number; }) == Status::not_finite);
  CHECK(status(uphill) == Status::line_search_failed);
  CHECK(status(uphill, {.max_evaluations = 4}) == Status::evaluation_limit);
  CHECK(status(springs(2, 1), {.gradient_tolerance = 0}) == Status::stalled);
  CHECK(status(log_barrier, {.on_iteration = [](const solvers::MinimizeProgress&) { return false; }}) ==
        Status::stopped);
}

TEST_CASE("mirror descent refuses bad arguments") {
  const auto device = GENERATE(all_devices());
  const auto objective = on_host(sum_of_squares);
  auto x = upload(device, Reals{1, -0.5});
  CHECK_THROWS_WITH((void)entropic_mirror_descent(device, objective, x), ContainsSubstring("x[1] is -0.5"));
  CHECK_THROWS_WITH((void)entropic_mirror_descent(device, objective, Buffer<double>(device, 0)),
                    ContainsSubstring("size of x is 0"));
  CHECK_THROWS_WITH((void)euclidean_mirror_descent(device, objective, x, {}, {.step = 0}),
                    ContainsSubstring("step is 0"));
  CHECK_THROWS_WITH((void)euclidean_mirror_descent(device, objective, x, {2, 1}),
                    ContainsSubstring("lower bound 2"));
}

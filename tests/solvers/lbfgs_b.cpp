#include <algorithm>
#include <numeric>

#include "gridkeel/reference/compare.hpp"
#include "gridkeel/solvers/lbfgs.hpp"
#include "gridkeel/solvers/test_functions.hpp"
#include "solvers/objectives.hpp"
#include "support/devices.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;
using reference::relative_error;
using solvers::lbfgs_b;

namespace {

/// Two-sided, one-sided, free and fixed variables.
struct MixedBox {
  Reals lower, upper;

  MixedBox(Index n, unsigned seed)
      : lower(uniform_reals(n, -3, 0.5, seed)), upper(uniform_reals(n, 0.5, 3, seed + 1)) {
    for (Index i = 0; i < n; ++i) {
      if (i % 5 == 3) lower[i] = -inf;
      if (i % 7 == 3) upper[i] = inf;
      if (i % 35 == 11) upper[i] = lower[i];
    }
  }
};

template <class T>
double audit_error(const Device& device, const HostFunction& function, const Reals& start, const Reals& lower,
                   const Reals& upper, int history, Index iterations) {
  reference::LbfgsAudit audit(history, lower, upper);
  Index trespasses = 0;
  // Taken after each step, since the evaluations that close a run are no steps.
  double error = 0;
  const auto note_error = [&](const solvers::MinimizeProgress&) {
    audit.accepted();
    error = audit.error();
    return true;
  };
  const auto report = lbfgs_b(device, on_host<T>(fenced(audited(function, audit), lower, upper, trespasses)),
                              upload(device, as<T>(start)),
                              {upload(device, as<T>(lower)).span(), upload(device, as<T>(upper)).span()},
                              {.history = history,
                               .gradient_tolerance = 1e-3,
                               .max_iterations = iterations,
                               .on_iteration = note_error});
  CHECK((report.converged() || report.iterations == iterations));
  CHECK(trespasses == 0);
  return error;
}

/// |A x - b|^2 / 2 with nearly parallel columns, so that the history matters much on the path.
HostFunction least_squares(Index n, unsigned seed) {
  return [n, a = uniform_reals(n * n, 0, 1, seed), b = uniform_reals(n, -9, 9, seed + 1)](const Reals& x,
                                                                                          Reals& g) {
    double sum = 0;
    for (Index row = 0; row < n; ++row) {
      double residual = -b[row];
      for (Index i = 0; i < n; ++i) residual += a[row * n + i] * x[i];
      for (Index i = 0; i < n; ++i) g[i] += a[row * n + i] * residual;
      sum += residual * residual / 2;
    }
    return sum;
  };
}

}  // namespace

TEST_CASE("the reference's Cauchy point turns at a bound") {
  // B = [2 1; 1 2] after one update of 3 I / 2. Once x stops at 1/10, the model is least at y = (1 - x) / 2.
  const reference::QuasiNewton model{1 / 1.5, {{1, 0}}, {{2, 1}}};
  CHECK(relative_error(reference::cauchy_point(model, {0, 0}, {-1, -1}, {-1, -1}, {0.1, 1}),
                       Reals{0.1, 0.45}) < 1e-14);
}

TEMPLATE_TEST_CASE("L-BFGS-B takes the steps of the serial algorithm", "", float, double) {
  const auto device = GENERATE(all_devices());
  const auto [n, history] = GENERATE(table<Index, int>({{33, 1}, {257, 4}, {1025, 7}, {600, 13}}));
  CAPTURE(device, n, history);
  const MixedBox box(n, 1);
  CHECK(audit_error<TestType>(device, springs(n, 3), uniform_reals(n, -4, 4, 5), box.lower, box.upper,
                              history, history + 4) < (sizeof(TestType) == 4 ? 1e-3 : 1e-10));
}

TEST_CASE("L-BFGS-B takes those steps on random least-squares problems", "[large]") {
  const auto device = GENERATE(fast_devices());
  for (unsigned seed = 0; seed < 120; ++seed) {
    const Index n = 2 + seed % 23;
    CAPTURE(device, seed);
    const MixedBox box(n, 10 * seed);
    CHECK(audit_error<double>(device, least_squares(n, 10 * seed + 2), uniform_reals(n, -2, 2, 10 * seed + 4),
                              box.lower, box.upper, 1 + static_cast<int>(seed % 5), 12) < 1e-6);
  }
}

TEST_CASE("L-BFGS-B takes those steps when thousands of breakpoints tie") {
  const auto device = GENERATE(all_devices());
  constexpr Index n = 6000;
  const auto wells = [](const Reals& x, Reals& g) {
    double sum = 0;
    for (Index i = 0; i < n; ++i) {
      const double weight = 1 + std::pow(i % 12, 2);
      sum += weight * x[i] * x[i] / 2;
      g[i] = weight * x[i];
    }
    return sum;
  };
  Reals lower(n);
  for (Index i = 0; i < n; ++i) lower[i] = i % 3 == 0 ? -1 : 0.25 * static_cast<double>(i % 12);
  CHECK(audit_error<double>(device, wells, Reals(n, 5), lower, Reals(n, inf), 5, 8) < 1e-9);
}

TEST_CASE("L-BFGS-B survives a steep variable that meets its bound") {
  const auto device = GENERATE(all_devices());
  // The last variable's slope dwarfs the rest, and it is stopped only after the history has begun.
  const auto cliff = [function = springs(7, 2)](const Reals& x, Reals& g) {
    const double value = function(Reals(x.begin(), x.end() - 1), g);
    g.back() = 1e9 * x.back();
    return value + 1e9 * (x.back() * x.back() - 1) / 2;
  };
  Reals lower(8, -inf);
  lower.back() = 1;
  auto x = upload(device, Reals(8, 3));
  CHECK(lbfgs_b(device, on_host(cliff), x, {.lower = upload(device, lower).span()}).converged());
  CHECK(download(x).back() == 1);
}

TEMPLATE_TEST_CASE("L-BFGS-B ends at a point that meets the optimality conditions", "", float, double) {
  const auto device = GENERATE(all_devices());
  const Index n = GENERATE(1, 2, 12, 1023);
  CAPTURE(device, n);
  const MixedBox box(n, 11);
  const HostFunction function = springs(n, 13);
  Index trespasses = 0;
  auto x = upload(device, as<TestType>(uniform_reals(n, -4, 4, 15)));
  const auto report = lbfgs_b(
      device, on_host<TestType>(fenced(function, box.lower, box.upper, trespasses)), x,
      {upload(device, as<TestType>(box.lower)).span(), upload(device, as<TestType>(box.upper)).span()});
  CHECK(report.converged());
  CHECK(trespasses == 0);
  const Reals end = as<double>(download(x));
  Reals g(n);
  CHECK(function(end, g) == report.value);
  double worst = 0;
  for (Index i = 0; i < n; ++i)
    worst = std::max({worst, end[i] > box.lower[i] ? g[i] : 0, end[i] < box.upper[i] ? -g[i] : 0});
  CHECK(worst == Approx(report.gradient_norm).margin(1e-12));
}

TEST_CASE("a start in a corner that the gradient presses on is the answer") {
  const auto device = GENERATE(all_devices());
  const auto minus_a = [](const Reals& x, Reals& g) {
    g = {-1, 0};
    return -x[0];
  };
  auto x = upload(device, Reals{1, 0});
  const auto report = lbfgs_b(device, on_host(minus_a), x, {-1, 1});
  CHECK(report.converged());
  CHECK(report.iterations == 0);
  CHECK(report.evaluations == 2);  // The start, and the probe of its gradient.
  CHECK(report.value == -1);
  CHECK(download(x) == Reals{1, 0});
}

TEST_CASE("a linear function ends in a corner") {
  const auto device = GENERATE(all_devices());
  const Reals costs = uniform_reals(300, -1, 1, 2);
  Reals corner;
  for (const double cost : costs) corner.push_back(cost > 0 ? -0.1 : 70.3);
  const auto linear = [&](const Reals& x, Reals& g) {
    g = costs;
    return std::inner_product(x.begin(), x.end(), costs.begin(), 0.0);
  };
  auto x = zeros<double>(device, 300);
  const auto report = lbfgs_b(device, on_host(linear), x, {-0.1, 70.3});
  CHECK(report.converged());
  CHECK(report.iterations < 20);
  CHECK(download(x) == corner);
}

TEMPLATE_TEST_CASE("a sum of squares ends on its bounds, and is never evaluated outside", "", float, double) {
  const auto device = GENERATE(all_devices());
  const double start = GENERATE(21.0, 39.9, -7.0, inf);
  Index trespasses = 0;
  auto x = upload(device, as<TestType>(Reals(4, start)));
  CHECK(lbfgs_b(device, on_host<TestType>(fenced(sum_of_squares, Reals(4, 20), Reals(4, 40), trespasses)), x,
                {20, 40})
            .converged());
  CHECK(as<double>(download(x)) == Reals(4, 20));
  CHECK(trespasses == 0);
}

TEST_CASE("equal bounds fix a variable") {
  const auto device = GENERATE(all_devices());
  auto rosenbrock = solvers::test_function<double>(device, "rosenbrock", 4);
  CHECK(lbfgs_b(device, rosenbrock.objective, rosenbrock.start,
                {upload(device, Reals{3, -inf, -inf, -inf}).span(),
                 upload(device, Reals{3, inf, inf, inf}).span()})
            .converged());
  const Reals end = download(rosenbrock.start);
  CHECK(end[0] == 3);
  CHECK(relative_error(end, Reals{3, 9, 1, 1}) < 1e-6);
}

TEST_CASE("bounds that hold no point are refused") {
  const auto device = GENERATE(all_devices());
  auto x = upload(device, Reals{7, 7, 7});
  const auto refuses = [&](const solvers::Bounds<double>& bounds, const std::string& message) {
    CHECK_THROWS_WITH((void)lbfgs_b(device, on_host(sum_of_squares), x, bounds), ContainsSubstring(message));
  };
  refuses({2.5, 1.5}, "lower bound 2.5 and the upper bound 1.5");
  refuses({upload(device, Reals{0, 4.5, 9}).span(), 3}, "variable 1 has the lower bound 4.5");
  refuses({.upper = upload(device, Reals{0, 1, not_a_number}).span()}, "variable 2");
  refuses({.lower = inf}, "lower bound inf");
  refuses({.lower = upload(device, Reals{0, 1}).span()}, "the lower bounds");
  refuses({.upper = x}, "the upper bounds and x");
  CHECK(download(x) == Reals{7, 7, 7});
}

#include "gridkeel/solvers/lbfgs.hpp"

#include <numeric>
#include <sstream>

#include "gridkeel/core/error.hpp"
#include "gridkeel/reference/compare.hpp"
#include "gridkeel/solvers/test_functions.hpp"
#include "solvers/objectives.hpp"
#include "support/devices.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;
using reference::relative_error;
using solvers::lbfgs;
using solvers::lbfgs_b;
using solvers::MinimizeProgress;
using Status = solvers::MinimizeStatus;

namespace {

/// No bounds, or bounds that are never met: the two methods must keep the same promises.
template <class T = double>
solvers::Bounds<T> wide_bounds(bool bounded) {
  return bounded ? solvers::Bounds<T>{-1e6, 1e6} : solvers::Bounds<T>{};
}

}  // namespace

TEST_CASE("the reference's direction meets the secant equation") {
  const reference::QuasiNewton model{0.3, {{1, 0, 2}, {0, 1, 1}}, {{2, 1, 3}, {1, 4, 2}}};
  CHECK(relative_error(reference::lbfgs_direction(model, {1, 4, 2}), Reals{0, -1, -1}) < 1e-14);
}

TEMPLATE_TEST_CASE("L-BFGS takes the directions of the two-loop recursion", "", float, double) {
  const auto device = GENERATE(all_devices());
  const auto [n, history] =
      GENERATE(table<Index, int>({{31, 1}, {129, 3}, {513, 12}, {1000, 13}, {4097, 25}}));
  CAPTURE(device, n, history);
  reference::LbfgsAudit audit(history);
  const auto report = lbfgs(device, on_host<TestType>(audited(springs(n, 1), audit)),
                            upload(device, as<TestType>(uniform_reals(n, -30, 30, 3))),
                            {.history = history,
                             .gradient_tolerance = 0,
                             .max_iterations = history + 4,
                             .on_iteration = telling(audit)});
  CHECK(report.status == Status::iteration_limit);
  CHECK(report.iterations == history + 4);
  CHECK(audit.error() < (sizeof(TestType) == 4 ? 2e-3 : 1e-11));
}

TEMPLATE_TEST_CASE("L-BFGS takes those directions when a thread has many rows", "[large]", float, double) {
  const auto device = GENERATE(fast_devices());
  constexpr Index n = 1'100'004;
  const auto powell = solvers::test_function<TestType>(device, "powell", n);
  reference::LbfgsAudit audit(3);
  const auto objective = [&](const Device& on, Span<const TestType> x, Span<TestType> g) {
    const double value = powell.objective(on, x, g);
    audit.evaluated(as<double>(download(on, x)), as<double>(download(on, g)));
    return value;
  };
  const auto report = lbfgs(device, objective, upload(device, as<TestType>(uniform_reals(n, -1, 1, 3))),
                            {.history = 3, .max_iterations = 5, .on_iteration = telling(audit)});
  CHECK(report.iterations == 5);
  CHECK(audit.error() < (sizeof(TestType) == 4 ? 1e-3 : 1e-10));
}

TEST_CASE("every step of L-BFGS meets the strong Wolfe conditions") {
  const auto device = GENERATE(all_devices());
  const auto rosenbrock = solvers::test_function<double>(device, "rosenbrock", 6);
  struct Point {
    double value;
    Reals x, g;
  };
  std::vector<Point> accepted;
  Point last;
  const auto objective = [&](const Device& on, Span<const double> x, Span<double> g) {
    last = {rosenbrock.objective(on, x, g), download(on, x), download(on, g)};
    if (accepted.empty()) accepted.push_back(last);
    return last.value;
  };
  const auto keep = [&](const MinimizeProgress& progress) {
    CHECK(progress.iteration == std::ssize(accepted));
    CHECK(progress.value == last.value);
    accepted.push_back(last);
    return true;
  };
  auto x = upload(device, uniform_reals(6, -3, 3, GENERATE(1U, 2U)));
  const auto report = lbfgs(device, objective, x, {.on_iteration = keep});
  REQUIRE(report.converged());
  CHECK(std::ssize(accepted) == report.iterations + 1);
  CHECK(download(x) == accepted.back().x);
  for (std::size_t k = 1; k < accepted.size(); ++k) {
    const auto slope = [&](const Reals& g) {
      double sum = 0;
      for (std::size_t i = 0; i < g.size(); ++i) sum += g[i] * (accepted[k].x[i] - accepted[k - 1].x[i]);
      return sum;
    };
    CHECK(accepted[k].value <= accepted[k - 1].value + 1e-4 * slope(accepted[k - 1].g));
    CHECK(std::abs(slope(accepted[k].g)) <= -0.9001 * slope(accepted[k - 1].g));
  }
}

TEMPLATE_TEST_CASE("L-BFGS finds the minimum of each test function", "", float, double) {
  const auto device = GENERATE(all_devices());
  for (const std::string_view name : {"rosenbrock", "sphere", "powell"}) {
    CAPTURE(device, name);
    auto function = solvers::test_function<TestType>(device, name, 100);
    const auto report = lbfgs(device, function.objective, function.start);
    CHECK(report.converged());
    CHECK(report.value < (sizeof(TestType) == 4 ? 1e-3 : 1e-7));
    CHECK(report.iterations < 80);
  }
}

TEST_CASE("L-BFGS handles 0 to 3 unknowns, and a history longer than that") {
  const auto device = GENERATE(all_devices());
  const Index n = GENERATE(0, 1, 2, 3);
  const bool bounded = GENERATE(false, true);
  auto x = upload(device, Reals(n, 5));
  const HostFunction function = springs(n, 7);
  const auto report = lbfgs_b(device, on_host(function), x, wide_bounds(bounded),
                              {.history = 30, .gradient_tolerance = 1e-10});
  CHECK(report.converged());
  Reals g(n);
  CHECK(function(download(x), g) == report.value);
  CHECK(std::inner_product(g.begin(), g.end(), g.begin(), 0.0) <= 3e-20);
}

TEST_CASE("the scale of f does not matter to L-BFGS") {
  const auto device = GENERATE(fast_devices());
  const bool bounded = GENERATE(false, true);
  const auto minimum = [&](double factor) {
    const auto scaled = [factor, function = springs(5, 2)](const Reals& x, Reals& g) {
      const double value = function(x, g);
      for (double& entry : g) entry *= factor;
      return factor * value;
    };
    auto x = zeros<double>(device, 5);
    CHECK(lbfgs_b(device, on_host(scaled), x, wide_bounds(bounded), {.gradient_tolerance = 1e-9 * factor})
              .converged());
    return download(x);
  };
  CHECK(relative_error(minimum(1e-80), minimum(1e80)) < 1e-8);
}

TEST_CASE("the line search steps back from NaN and infinity") {
  const auto device = GENERATE(all_devices());
  const double start = GENERATE(10.0, 1e4, 1e-8);
  const double lower = GENERATE(0.0, -inf);
  CAPTURE(device, start, lower);
  auto x = upload(device, Reals{start});
  CHECK(lbfgs_b(device, on_host(log_barrier), x, {.lower = lower}).converged());
  CHECK(download(x)[0] == Approx(1).margin(2e-6));
}

TEST_CASE("an objective that is not finite is a failure") {
  const auto device = GENERATE(all_devices());
  const auto bounds = wide_bounds(GENERATE(false, true));
  const Reals start{1, 2};
  const int finite_calls = GENERATE(0, 1);
  const bool in_gradient = GENERATE(false, true);
  int calls = 0;
  const auto broken = [&](const Reals& x, Reals& g) {
    double value = sum_of_squares(x, g);
    if (++calls > finite_calls) (in_gradient ? g[1] : value) = not_a_number;
    return value;
  };
  auto x = upload(device, start);
  const auto report = lbfgs_b(device, on_host(broken), x, bounds);
  CHECK(report.status == Status::not_finite);
  CHECK(report.evaluations == calls);
  CHECK(download(x) == start);
}

TEST_CASE("a wrong gradient is a failed line search") {
  const auto device = GENERATE(all_devices());
  const auto bounds = wide_bounds(GENERATE(false, true));
  const auto [factor, shift] = GENERATE(table<double, double>({{-1, 0}, {1, 3}, {0, 1}}));
  CAPTURE(device, factor, shift);
  const auto wrong = [factor = factor, shift = shift](const Reals& x, Reals& g) {
    const double value = sum_of_squares(x, g);
    for (double& entry : g) entry = factor * entry + shift;
    return value;
  };
  const auto report = lbfgs_b(device, on_host(wrong), upload(device, Reals{1, 2, 3}), bounds);
  CHECK(report.status == Status::line_search_failed);
  CHECK(report.value <= 14);
}

TEST_CASE("a gradient that wrongly holds a variable still is no success") {
  const auto device = GENERATE(all_devices());
  const double factor = GENERATE(0.0, -1.0);
  const double first = GENERATE(0.0, 3.0);
  CAPTURE(device, factor, first);
  const auto wrong = [&](const Reals& x, Reals& g) {
    g = {2 * (x[0] - 3), factor * 2 * (x[1] - 2)};
    return (x[0] - 3) * (x[0] - 3) + (x[1] - 2) * (x[1] - 2);
  };
  CHECK(lbfgs_b(device, on_host(wrong), upload(device, Reals{first, 0}), solvers::Bounds<double>{0.0, 5.0})
            .status == Status::line_search_failed);
}

TEST_CASE("a right gradient converges where f is far from quadratic") {
  const auto device = GENERATE(fast_devices());
  const double power = GENERATE(1.0, 1.5, 4.0, 10.0);
  const double start = GENERATE(1.0, 2.0, 3.7);
  CAPTURE(device, power, start);
  const auto well = [&](const Reals& x, Reals& g) {
    g[0] = x[0] > 0 ? power * std::pow(x[0], power - 1) : 0;
    return x[0] > 0 ? std::pow(x[0], power) : 0;
  };
  CHECK(lbfgs(device, on_host(well), upload(device, Reals{start})).converged());
}

TEST_CASE("a function with no minimum is no success") {
  const auto device = GENERATE(fast_devices());
  const auto slope = [](const Reals& x, Reals& g) {
    g[0] = -1;
    return -x[0];
  };
  const auto report = lbfgs(device, on_host(slope), zeros<double>(device, 1));
  CHECK(!report.converged());
  CHECK(report.value < -1e200);
}

TEMPLATE_TEST_CASE("a tolerance that rounding forbids is a stall", "", float, double) {
  const auto device = GENERATE(fast_devices());
  const auto report = lbfgs_b(device, on_host<TestType>(springs(20, 4)), zeros<TestType>(device, 20),
                              wide_bounds<TestType>(GENERATE(false, true)), {.gradient_tolerance = 0});
  CHECK(report.status == Status::stalled);
  CHECK(report.gradient_norm < 1e3 * std::numeric_limits<TestType>::epsilon());
}

TEST_CASE("each limit of L-BFGS has its status, and x is the point reported") {
  const auto device = GENERATE(all_devices());
  const HostFunction function = springs(9, 5);
  const auto run = [&](const solvers::LbfgsOptions& options) {
    auto x = upload(device, Reals(9, 20));
    auto report = lbfgs(device, on_host(function), x, options);
    Reals g(9);
    CHECK(function(download(x), g) == report.value);
    return report;
  };
  CHECK(run({.value_tolerance = 1e-2}).status == Status::stalled);
  for (const Index limit : {0, 1, 2}) {
    const auto report = run({.max_iterations = limit});
    CHECK(report.status == Status::iteration_limit);
    CHECK(report.iterations == limit);
  }
  for (const Index limit : {1, 2, 3, 6}) {
    const auto report = run({.max_evaluations = limit});
    CHECK(report.status == Status::evaluation_limit);
    CHECK(report.evaluations == limit);
  }
  std::ostringstream text;
  text << run({.on_iteration = [](const MinimizeProgress& progress) { return progress.iteration < 3; }});
  CHECK_THAT(text.str(), ContainsSubstring("stopped after 3 iterations"));
}

TEST_CASE("an exception passes through L-BFGS, leaks nothing, and leaves the last point") {
  const auto device = fresh_device_like(GENERATE(all_devices()), 1 << 24);
  const auto bounds = wide_bounds(GENERATE(false, true));
  const bool from_callback = GENERATE(false, true);
  const Index last_iteration = GENERATE(2, 3);
  const HostFunction function = springs(50, 6);
  MinimizeProgress seen;
  const auto objective = on_host([&](const Reals& x, Reals& g) {
    if (seen.iteration == last_iteration) throw std::domain_error("objective");
    return function(x, g);
  });
  const auto callback = [&](const MinimizeProgress& progress) {
    seen = progress;
    if (from_callback && seen.iteration == last_iteration) throw std::domain_error("callback");
    return true;
  };
  auto x = zeros<double>(device, 50);
  const Index available = device.available_memory();
  CHECK_THROWS_WITH((void)lbfgs_b(device, objective, x, bounds, {.on_iteration = callback}),
                    from_callback ? "callback" : "objective");
  CHECK(device.available_memory() == available);
  Reals g(50);
  CHECK(function(download(x), g) == seen.value);
}

TEMPLATE_TEST_CASE("L-BFGS holds at most 2m + 8 vectors, and repeats its bits", "", float, double) {
  const auto kind = GENERATE(fast_devices());
  const bool bounded = GENERATE(false, true);
  constexpr Index n = 200'000;
  constexpr int history = 4;
  const auto minimum = [&] {
    const Device device = fresh_device_like(kind);
    const auto powell = solvers::test_function<TestType>(device, "powell", n);
    auto x = upload(device, as<TestType>(uniform_reals(n, 0, 2, 8)));
    const Index before = device.peak_memory();
    const auto bounds = bounded ? solvers::Bounds<TestType>{0.1, 2} : solvers::Bounds<TestType>{};
    CHECK(
        lbfgs_b(device, powell.objective, x, bounds, {.history = history, .max_iterations = 7}).iterations ==
        7);
    CHECK(device.peak_memory() - before <= (2 * history + (bounded ? 8 : 4)) * n * Index{sizeof(TestType)});
    return download(x);
  };
  const auto first = minimum();
  const bool same = minimum() == first;
  CHECK(same);
}

TEST_CASE("L-BFGS refuses bad arguments") {
  const auto device = GENERATE(all_devices());
  const auto objective = on_host(sum_of_squares);
  auto x = zeros<double>(device, 2);
  const auto refuses = [&](const solvers::LbfgsOptions& options, const std::string& message) {
    CHECK_THROWS_WITH((void)lbfgs(device, objective, x, options), ContainsSubstring(message));
  };
  refuses({.history = 0}, "history is 0");
  refuses({.gradient_tolerance = -1}, "gradient_tolerance is -1");
  refuses({.value_tolerance = not_a_number}, "value_tolerance is nan");
  refuses({.max_iterations = -2}, "max_iterations is -2");
  refuses({.max_evaluations = 0}, "max_evaluations is 0");
  CHECK_THROWS_WITH((void)lbfgs(device, nullptr, x), ContainsSubstring("empty function"));
  CHECK_THROWS_WITH((void)lbfgs(device, objective, upload(device, Reals{0, inf})),
                    ContainsSubstring("x[1] is inf"));
  const Device other = device.space() == Device::cpu().space() ? Device::checked_cpu() : Device::cpu();
  CHECK_THROWS_AS((void)lbfgs(other, objective, x), InvalidArgument);
}

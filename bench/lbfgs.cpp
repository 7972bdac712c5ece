#include "verify/lbfgs.hpp"

#include <cmath>
#include <random>

#include "gridkeel/solvers/test_functions.hpp"
#include "harness.hpp"
#include "verify/worse.hpp"

namespace gridkeel::bench {
namespace {

using Values = std::vector<double>;

/// Extended Rosenbrock. The customary start is scattered, so that no two pairs are alike. In the bounded
/// problem half of the pairs end on a bound.
struct Problem {
  Values start, lower, upper;

  Problem(Index unknowns, bool bounded) : start(unknowns) {
    std::mt19937_64 random(5);
    std::uniform_real_distribution<double> uniform(-1, 1);
    for (Index i = 0; i < unknowns; ++i) {
      start[i] = (i % 2 == 0 ? -1.2 : 1) + 0.1 * uniform(random);
      if (!bounded) continue;
      lower.push_back(-2);
      upper.push_back(i % 2 == 0 ? 1 + 0.5 * uniform(random) : 2);
    }
  }
};

double rosenbrock(const Values& x) {
  long double sum = 0;
  for (std::size_t i = 0; i < x.size(); i += 2)
    sum += 100 * std::pow(x[i + 1] - x[i] * x[i], 2) + std::pow(1 - x[i], 2);
  return static_cast<double>(sum);
}

/// The reference walks the breakpoints one by one, so it gets a smaller problem.
double direction_error(const Device& device, bool bounded, int history) {
  const Index unknowns = bounded ? 2002 : 400'002;
  const Problem problem(unknowns, bounded);
  return apps::lbfgs_direction_error(device,
                                     solvers::test_function<double>(device, "rosenbrock", unknowns).objective,
                                     problem.start, problem.lower, problem.upper, history, history + 3);
}

struct Iteration {
  double ms, evaluations;
};

Measurement measure_lbfgs(const Device& device, Index unknowns, int history, bool bounded) {
  const double error = direction_error(device, bounded, history);
  const Problem problem(unknowns, bounded);
  const auto function = solvers::test_function<double>(device, "rosenbrock", unknowns);
  const auto scattered_start = upload(device, problem.start);
  const auto lower = upload(device, problem.lower);
  const auto upper = upload(device, problem.upper);
  const auto bounds = bounded ? solvers::Bounds<double>{lower, upper} : solvers::Bounds<double>{};

  Buffer<double> x(device, unknowns);
  solvers::MinimizeReport report;
  const auto time_run = [&](const Buffer<double>& start, Index iterations) {
    const double ms = time_ms(device, [&] {
      copy(device, start.span(), x);
      report = solvers::lbfgs_b(device, function.objective, x, bounds,
                                {.history = history, .gradient_tolerance = 0, .max_iterations = iterations});
      if (report.iterations != iterations) throw Error("L-BFGS stopped early, so its time says nothing");
    });
    return Iteration{ms, static_cast<double>(report.evaluations)};
  };
  // The short run fills the history.
  const auto slope = [&](const Buffer<double>& start, Index further) {
    const Iteration brief = time_run(start, history + 2);
    const Iteration whole = time_run(start, history + 2 + further);
    return Iteration{(whole.ms - brief.ms) / further, (whole.evaluations - brief.evaluations) / further};
  };

  const Iteration scattered = slope(scattered_start, 40);
  const double value_error = std::abs(report.value / rosenbrock(download(x)) - 1);
  Measurement result{
      scattered.ms, "ms", apps::worse(error, value_error), {{"evaluations", scattered.evaluations}}};
  if (!bounded) {
    // From there it converges in about 35 iterations.
    const Iteration customary = slope(function.start, 18);
    result.details["customary_start_ms"] = customary.ms;
    result.details["customary_start_evaluations"] = customary.evaluations;
  }
  return result;
}

}  // namespace

std::vector<Workload> lbfgs_workloads() {
  return {{"lbfgs", 1e-9, [](const Device& on) { return measure_lbfgs(on, 10'000'000, 10, false); }},
          {"lbfgs.awkward", 1e-9, [](const Device& on) { return measure_lbfgs(on, 7'654'322, 7, false); }},
          {"lbfgs.bounded", 1e-8, [](const Device& on) { return measure_lbfgs(on, 10'000'000, 10, true); }}};
}

}  // namespace gridkeel::bench

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "poisson/input.hpp"
#include "poisson/outputs.hpp"
#include "sparse/matrix_input.hpp"
#include "verify/poisson.hpp"
#include "verify/worse.hpp"

namespace gridkeel::apps {
namespace {

using Options = PoissonOptions;

/// Beyond the input: the solution and the reference's arrays, and on the CPU the solver's own.
double host_bytes_per_point(const Options& o, const Device& device) {
  const int solver_arrays = device.backend() != Backend::cpu ? 0 : (o.method.multigrid ? 12 : 4);
  const int host_arrays = o.verify ? 9 : 2;
  return solver_arrays * (o.method.in_float ? 4.0 : 8.0) + host_arrays * 8.0;
}

void describe_problem(const Options& o, const GridShape& shape, const ChosenDevice& chosen,
                      Console& console) {
  console.say(fmt::format("{}: {} {}{}, boundary {}", o.f, describe_shape(array_shape(shape)),
                          centring_word(o), shape.count() == 1 ? "" : "s", to_string(o.boundaries)));
  console.describe_device(chosen);
  console["shape"] = array_shape(shape);
  console["method"] = method_word(o);
  console["precision"] = precision_word(o);
}

/// Progress is the share of the digits gained or of the cycles used, whichever is more.
OnIteration progress_bar(const PoissonMethod& method, Console& console) {
  if (!console.shows_progress()) return {};
  const double digits = std::log10(std::clamp(method.tolerance, 1e-16, 0.1));
  const auto limit = static_cast<double>(method.iterations);
  return [=, &console](const solvers::Progress& now) {
    console.progress("solving", std::max(std::log10(now.residual) / digits, now.iteration / limit));
    return true;
  };
}

void describe_solution(const Options& o, const PoissonSolution& solution, Console& console) {
  const solvers::MultigridReport& report = solution.report;
  const std::string outcome =
      fmt::format("{} after {}, ", solvers::to_string(report.status), counted(report.iterations, "cycle"));
  console.say(fmt::format("{} in {}: {}residual {:.1e}", method_word(o), precision_word(o),
                          o.method.multigrid ? outcome : "", report.residual));
  double minimum = INFINITY;
  double maximum = -INFINITY;
  for (const double value : solution.u) {
    minimum = -worse(-minimum, -value);
    maximum = worse(maximum, value);
  }
  console.say(fmt::format("u is from {:.6g} to {:.6g}", minimum, maximum));
  console["status"] = solvers::to_string(report.status);
  console["iterations"] = report.iterations;
  console["residual"] = report.residual;
  console["balanced"] = report.balance.balanced;
  console["imbalance"] = report.balance.mean;
  console["minimum"] = minimum;
  console["maximum"] = maximum;
  if (report.balance.balanced) return;
  console.warn(
      fmt::format("{} does not balance the flux through the walls, as it must with no Dirichlet face and no "
                  "shift; its excess mean of {:.6g} was taken out",
                  o.f, report.balance.mean));
}

std::string advice(const PoissonMethod& method, const solvers::Report& report) {
  const std::string or_double = method.in_float ? ", or use --precision double" : "";
  if (report.status == solvers::Status::iteration_limit) {
    return fmt::format("the residual is still {:.1e} after {}, above {:g}; raise --iterations",
                       report.residual, counted(report.iterations, "cycle"), method.tolerance);
  }
  if (report.status == solvers::Status::not_finite) {
    return "a number overflowed; scale the arrays and the spacing nearer to 1" + or_double;
  }
  if (!method.multigrid) {
    return fmt::format("the shift is so near an eigenvalue that the residual is {:.1e}; change it{}",
                       report.residual, or_double);
  }
  // The operator is definite, so any other failure is rounding's.
  return fmt::format("rounding keeps the residual at {:.1e}, above {:g}; try --tolerance {:.0e}{}",
                     report.residual, method.tolerance, 3 * report.residual, or_double);
}

ExitStatus judge(const Options& o, const PoissonInput& input, const PoissonSolution& solution,
                 Console& console) {
  ExitStatus status = ExitStatus::done;
  if (!solution.report.converged()) {
    console.complain(fmt::format("{} was not solved: {}", o.f, advice(o.method, solution.report)));
    status = ExitStatus::not_converged;
  } else if (!o.method.multigrid && solution.report.residual > loosest_rounding_threshold) {
    console.warn(fmt::format("rounding in {} leaves a residual of {:.1e}, which cannot confirm u{}",
                             precision_word(o), solution.report.residual,
                             o.method.in_float ? "; use --precision double" : ""));
  }
  if (!o.verify) return status;
  return std::max(status, console.verdict(verify_poisson(input, solution.u),
                                          poisson_threshold(input, solution.u, o.method)));
}

ExitStatus solve(const Options& o) {
  Console console(Options::app, o.common);
  auto opening = start_opening_device(o.common.device);
  const PoissonInput input = read_poisson_input(o);
  const std::vector<std::string> outputs = choose_outputs(o, input.problem.shape);
  const ChosenDevice chosen = opening.get();
  require_host_memory(o.f, input.f.size() * host_bytes_per_point(o, chosen.device));

  const PoissonSolution solution = naming_file(
      o.f, [&] { return solve_poisson(chosen.device, input, o.method, progress_bar(o.method, console)); });
  describe_problem(o, input.problem.shape, chosen, console);
  describe_solution(o, solution, console);
  const ExitStatus status = judge(o, input, solution, console);
  for (const std::string& output : outputs) write_solution(output, o, input.problem, solution.u, console);
  console.describe_outputs(outputs);
  console.finish();
  return status;
}

}  // namespace
}  // namespace gridkeel::apps

int main(int argc, char** argv) {
  using namespace gridkeel::apps;
  return run(Options::app, argc, argv, parse_poisson_options, solve);
}

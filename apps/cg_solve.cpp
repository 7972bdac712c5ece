#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>

#include "common/columns.hpp"
#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/io/text.hpp"
#include "gridkeel/solvers/cg.hpp"
#include "sparse/cg_messages.hpp"
#include "sparse/cg_options.hpp"
#include "sparse/convergence_plot.hpp"
#include "sparse/matrix_input.hpp"
#include "verify/sparse.hpp"
#include "verify/worse.hpp"

namespace gridkeel::apps {
namespace {

using Options = CgSolveOptions;

struct System {
  sparse::Triplets matrix;
  std::optional<io::Array> rhs, guess;

  Index count() const { return rhs ? column_count(*rhs) : 1; }
  bool is_complex() const {
    return matrix.is_complex() || (rhs && rhs->is_complex) || (guess && guess->is_complex);
  }
};

struct Solution {
  io::Array x;
  std::vector<NamedReport> solves;
};

System read_system(const Options& o) {
  System system{.matrix = read_matrix(o.matrix)};
  const Index rows = system.matrix.rows;
  if (rows != system.matrix.columns) {
    throw InvalidArgument(fmt::format("{}: the matrix is not square, as CG needs it to be: it is {} by {}",
                                      o.matrix, rows, system.matrix.columns));
  }
  const std::string reason = o.matrix + " has " + counted(rows, "row");
  if (!o.rhs.empty()) system.rhs = read_columns(o.rhs, rows, reason);
  if (!o.guess.empty()) system.guess = read_columns(o.guess, rows, reason);
  if (system.guess && column_count(*system.guess) != 1 && column_count(*system.guess) != system.count()) {
    throw InvalidArgument(fmt::format("{} has {} columns for {}; give one guess, or one for each", o.guess,
                                      column_count(*system.guess), counted(system.count(), "right side")));
  }
  return system;
}

/// The vectors that the host holds: the solutions twice, and on the CPU the solver's own.
Index vectors_on_host(const Options& o, const System& system, const Device& device) {
  constexpr Index solver = 8;
  const Index blocks = o.preconditioner == Preconditioner::block_jacobi ? o.block_jacobi.block_size : 0;
  return 2 * system.count() + (device.backend() == Backend::cpu ? solver + blocks : 0);
}

template <class T>
struct Preconditioning {
  /// Null for none.
  std::unique_ptr<LinearOperator<T>> inverse;
  /// What incomplete Cholesky had to add to the diagonal.
  double shift = 0;
};

template <class T>
Preconditioning<T> precondition(const Options& o, const sparse::Matrix<T>& a,
                                const sparse::Triplets& entries) {
  try {
    switch (o.preconditioner) {
      case Preconditioner::none:
        break;
      case Preconditioner::jacobi:
        return {std::make_unique<sparse::Jacobi<T>>(a)};
      case Preconditioner::block_jacobi:
        return {std::make_unique<sparse::BlockJacobi<T>>(a, o.block_jacobi)};
      case Preconditioner::chebyshev:
        return {std::make_unique<sparse::Chebyshev<T>>(a, o.chebyshev)};
      case Preconditioner::incomplete_cholesky: {
        auto factor = std::make_unique<sparse::IncompleteCholesky<T>>(a);
        const double shift = factor->shift();
        return {std::move(factor), shift};
      }
    }
    return {};
  } catch (const sparse::NotPositiveDefinite& error) {
    throw InvalidArgument(explain_not_positive_definite(entries, error.row()));
  }
}

std::string describe_method(const Options& o) {
  std::string method = "conjugate gradients, preconditioner " + to_string(o.preconditioner);
  if (o.preconditioner == Preconditioner::block_jacobi) {
    method += fmt::format(" of size {}", o.block_jacobi.block_size);
  }
  if (o.preconditioner == Preconditioner::chebyshev)
    method += fmt::format(" of degree {}", o.chebyshev.degree);
  return method;
}

/// Each look at a solve costs a wait for the device, so there must be enough work between two to hide it.
Index iterations_between_looks(Index nonzeros) {
  constexpr Index enough_nonzeros = 100'000'000;
  constexpr Index enough_iterations = 100;
  return std::clamp<Index>(enough_nonzeros / std::max<Index>(nonzeros, 1), 1, enough_iterations);
}

/// A solve's progress is the share of the digits gained or of the iterations used, whichever is more.
auto progress_bar(Console& console, const solvers::CgOptions& options, Index solve, Index solves) {
  const double digits = std::log10(std::clamp(*options.tolerance, 1e-16, 0.1));
  const auto limit = static_cast<double>(*options.max_iterations);
  return [=, &console, share = 0.0](const solvers::Progress& now) mutable {
    share = std::min(1.0, std::max({share, std::log10(now.residual) / digits, now.iteration / limit}));
    console.progress("solving", (solve + share) / solves);
    return true;
  };
}

template <class T>
Solution solve_each(const Options& o, const System& system, const sparse::Matrix<T>& a,
                    solvers::CgPlan<T> plan, Console& console) {
  using Host = HostType<T>;
  const Device& device = a.device();
  const Index count = system.count();
  solvers::CgOptions options{.tolerance = o.tolerance,
                             .max_iterations = o.iterations.value_or(10 * a.rows()),
                             .history = std::any_of(o.outputs.begin(), o.outputs.end(), is_plot),
                             .callback_interval = iterations_between_looks(a.nonzeros())};
  Buffer<T> b(device, a.rows());
  Buffer<T> x(device, a.rows());
  std::vector<Host> solutions(count * a.rows());
  std::vector<NamedReport> solves;
  for (Index i = 0; i < count; ++i) {
    if (system.rhs) {
      upload(device, column_of<Host>(*system.rhs, i), b);
    } else {
      fill(device, T(1), x);
      a.apply(x, b);
      if (norm(device, b) == 0)
        console.warn("A times ones is zero, so A is singular and x is zero; give --rhs");
    }
    if (system.guess) {
      upload(device, column_of<Host>(*system.guess, i % column_count(*system.guess)), x);
    } else {
      set_zero(device, x);
    }
    console.progress("solving", static_cast<double>(i) / count);
    if (console.shows_progress()) options.on_iteration = progress_bar(console, options, i, count);
    solves.push_back({count == 1 ? "" : column_name(*system.rhs, i), plan.solve(b, x, options)});
    download(device, x, std::span(solutions).subspan(i * a.rows(), a.rows()));
    console.say(describe(solves.back()));
  }
  return {as_columns(solutions, system.rhs.value_or(io::Array{.shape = {a.rows()}})), std::move(solves)};
}

template <class T>
Solution solve_as(const Options& o, const ChosenDevice& chosen, const System& system, Console& console) {
  require_host_memory(o.matrix, static_cast<double>(system.matrix.rows) * sizeof(T) *
                                    vectors_on_host(o, system, chosen.device));
  console.progress("preparing", 0);
  const auto a = naming_file(o.matrix, [&] { return sparse::Matrix<T>(chosen.device, system.matrix); });
  if (const auto asymmetry = a.find_asymmetry()) {
    throw InvalidArgument(o.matrix + ": " + explain_asymmetry(system.matrix, *asymmetry));
  }
  const auto [inverse, shift] = naming_file(o.matrix, [&] { return precondition(o, a, system.matrix); });

  describe_matrix(console, o.matrix, system.matrix, a.nonzeros());
  console.describe_device(chosen);
  console.say(fmt::format("{}, tolerance {:g}", describe_method(o), o.tolerance));
  console["preconditioner"] = to_string(o.preconditioner);
  console["tolerance"] = o.tolerance;
  if (!system.rhs) console.note("b is A times all ones");
  if (shift != 0) {
    console.note(fmt::format("incomplete Cholesky needed a shift: it is that of A + {:g} diag(A)", shift));
  }
  return solve_each(o, system, a, inverse ? solvers::CgPlan<T>(a, *inverse) : solvers::CgPlan<T>(a), console);
}

/// Reports the worst of the solves, and gives the exit status that follows from it.
ExitStatus judge(const Options& o, const std::vector<NamedReport>& solves, Console& console) {
  const auto failed =
      std::find_if(solves.begin(), solves.end(), [](const auto& solve) { return !solve.report.converged(); });
  Index iterations = 0;
  double residual = 0;
  Json each = Json::array();
  for (const auto& [label, report] : solves) {
    iterations = std::max(iterations, report.iterations);
    residual = worse(residual, report.residual);
    each.push_back({{"status", solvers::to_string(report.status)},
                    {"iterations", report.iterations},
                    {"residual", report.residual}});
  }
  console["status"] = solvers::to_string((failed == solves.end() ? solves.front() : *failed).report.status);
  console["iterations"] = iterations;
  console["residual"] = residual;
  console["solves"] = each;
  if (failed == solves.end()) return ExitStatus::done;
  const bool strongest = o.preconditioner == Preconditioner::incomplete_cholesky;
  console.complain(fmt::format("{}{} did not converge: {}", o.matrix,
                               failed->name.empty() ? "" : " with " + failed->name,
                               advice(failed->report, o.tolerance, strongest)));
  return ExitStatus::not_converged;
}

ExitStatus solve(const Options& o) {
  Console console(Options::app, o.common);
  auto opening = start_opening_device(o.common.device);
  const System system = read_system(o);
  const auto solve_either = system.is_complex() ? solve_as<Complex<double>> : solve_as<double>;
  const Solution solution = solve_either(o, opening.get(), system, console);

  ExitStatus status = judge(o, solution.solves, console);
  if (o.verify) {
    const double error = verify_solution(system.matrix, system.rhs, solution.x);
    status = std::max(status, console.verdict(error, solution_threshold(o.tolerance)));
  }
  for (const std::string& output : o.outputs) {
    if (is_plot(output)) {
      const std::string title = std::filesystem::path(o.matrix).filename();
      io::write_text(output,
                     to_svg(convergence_plot(title, describe_method(o), solution.solves, o.tolerance)));
    } else {
      io::write_array(output, solution.x, provenance(o, console.result()));
    }
  }
  console.describe_outputs(o.outputs);
  console.finish();
  return status;
}

}  // namespace
}  // namespace gridkeel::apps

int main(int argc, char** argv) {
  using namespace gridkeel::apps;
  return run(Options::app, argc, argv, parse_cg_options, solve);
}

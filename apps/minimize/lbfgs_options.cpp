#include "minimize/lbfgs_options.hpp"

#include <fmt/core.h>

#include "gridkeel/io/array.hpp"
#include "gridkeel/solvers/test_functions.hpp"

namespace gridkeel::apps {
namespace {

int parse_history(const std::string& text) {
  constexpr Index longest = 1000;
  const Index count = parse_count(text);
  if (count > longest) CommandLine::refuse(text, fmt::format("a whole number from 1 to {}", longest));
  return static_cast<int>(count);
}

void declare_problem(CommandLine& line, LbfgsMinimizeOptions& o) {
  CommandLine::Choices<std::string> functions;
  for (const std::string_view name : solvers::test_function_names()) functions.emplace_back(name, name);
  line.choice("--function", o.function, functions, "A built-in function");
  line.value("--objective", "FILE", o.objective, parse_text,
             "Your function in C++, such as\ntemplate <class T> T cost(Point<T> x, Data data) {\n"
             "  return pow(x[0] - 3, 2) + cosh(x[1]);\n}");
  line.value("--data", "ARRAY", o.data, parse_text, "The table that the file reads as data(row, column)");
  line.value("--dimensions", "N", o.dimensions, parse_count,
             "The number of unknowns (default: as many as --start or --bounds lists)");
  line.value("--bounds", "LO:HI", o.bounds, parse_text,
             "One for all unknowns, a comma-separated list, or a file; a side may be empty");
  line.value("--start", "X", o.start, parse_text,
             "One number for all unknowns, a comma-separated list, or a file\n"
             "(default: a built-in function's customary start, else zero)");
}

void declare_solver(CommandLine& line, LbfgsMinimizeOptions& o) {
  solvers::LbfgsOptions& solver = o.solver;
  line.value("--history", "M", solver.history, parse_history,
             fmt::format("Steps remembered, up to 1000 (default {})", solver.history));
  line.value("--tolerance", "T", solver.gradient_tolerance, parse_magnitude,
             "Converged when no slope exceeds T (default 1e-6; in float 1e-3)");
  line.value("--value-tolerance", "T", solver.value_tolerance, parse_magnitude,
             "Give up when a step lowers f by less than T |f| (default 0)");
  line.value("--iterations", "N", solver.max_iterations, parse_count,
             fmt::format("At most N steps (default {})", solver.max_iterations));
  line.value("--evaluations", "N", solver.max_evaluations, parse_count, "At most N calls of the function");
  line.choice("--precision", o.in_double, {{"double", true}, {"float", false}}, "Default: double");
}

}  // namespace

std::string LbfgsMinimizeOptions::name() const {
  return objective.empty() ? function : std::filesystem::path(objective).filename().string();
}

std::optional<LbfgsMinimizeOptions> parse_lbfgs_options(int argc, char** argv) {
  LbfgsMinimizeOptions o;
  CommandLine line(
      LbfgsMinimizeOptions::app, "Minimises a smooth function by L-BFGS, within bounds if any are given.",
      "  lbfgs_minimize --function rosenbrock --dimensions 1000\n"
      "  lbfgs_minimize --objective examples/chain.cpp --dimensions 20 --bounds -0.1: -o x.csv -o x.svg",
      o.common);
  declare_problem(line, o);
  line.list(
      "-o,--output", "FILE", o.outputs,
      fmt::format("x as {}; a plot as .svg\n(default: <name>_minimum.npy and <name>_convergence.svg, here)",
                  array_extensions));
  declare_solver(line, o);
  line.flag("--check-gradient", o.check_gradient, "First compare the gradient with finite differences");
  line.flag("--verify", o.verify, "Check the result against the CPU reference");
  line.value("--seed", "N", o.seed, parse_seed, "Chooses where those two checks probe (default 0)");
  if (!line.read(argc, argv)) return std::nullopt;

  if (o.function.empty() == o.objective.empty()) {
    throw InvalidArgument("give either --function NAME or --objective FILE (see --help)");
  }
  if (o.objective.empty() && !o.data.empty()) throw InvalidArgument("--data applies to --objective alone");
  if (!o.solver.gradient_tolerance) o.solver.gradient_tolerance = o.in_double ? 1e-6 : 1e-3;
  if (o.outputs.empty())
    o.outputs = {stem_of(o.name()) + "_minimum.npy", stem_of(o.name()) + "_convergence.svg"};
  for (const std::string& output : o.outputs) {
    if (extension_of(output) != ".svg" && !io::can_write_array(output)) {
      throw InvalidArgument(fmt::format("{}: the extension must be .svg, {}", output, array_extensions));
    }
    check_output(output, {o.objective, o.data, o.bounds, o.start});
  }
  return o;
}

io::Provenance provenance(const LbfgsMinimizeOptions& o, const Json& result) {
  Json used{{"function", o.function},
            {"objective", o.objective},
            {"data", o.data},
            {"bounds", o.bounds},
            {"start", o.start},
            {"history", o.solver.history},
            {"value_tolerance", o.solver.value_tolerance},
            {"iterations", o.solver.max_iterations},
            {"evaluations", o.solver.max_evaluations ? Json(*o.solver.max_evaluations) : Json()}};
  for (const char* key : {"dimensions", "precision", "tolerance", "device", "notes", "status", "best"}) {
    used[key] = result[key];
  }
  return {LbfgsMinimizeOptions::app, to_text(used)};
}

}  // namespace gridkeel::apps

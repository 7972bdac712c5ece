#include "sparse/cg_options.hpp"

#include <fmt/core.h>

#include "gridkeel/io/array.hpp"

namespace gridkeel::apps {
namespace {

const CommandLine::Choices<Preconditioner> preconditioners{{"none", Preconditioner::none},
                                                           {"jacobi", Preconditioner::jacobi},
                                                           {"block-jacobi", Preconditioner::block_jacobi},
                                                           {"chebyshev", Preconditioner::chebyshev},
                                                           {"ic", Preconditioner::incomplete_cholesky}};

auto count_up_to(int limit) {
  return [limit](const std::string& text) {
    const Index count = parse_count(text);
    if (count > limit) CommandLine::refuse(text, fmt::format("a whole number from 1 to {}", limit));
    return static_cast<int>(count);
  };
}

}  // namespace

std::string to_string(Preconditioner preconditioner) { return word_for(preconditioner, preconditioners); }

bool is_plot(const std::string& output) { return extension_of(output) == ".svg"; }

std::optional<CgSolveOptions> parse_cg_options(int argc, char** argv) {
  CgSolveOptions o;
  std::optional<int> block_size;
  std::optional<int> degree;
  CommandLine line(
      CgSolveOptions::app,
      "Solves A x = b by conjugate gradients, for a symmetric or Hermitian positive definite A.",
      "  cg_solve data/plate.mtx\n"
      "  cg_solve data/plate.mtx --rhs data/plate_loads.csv --preconditioner ic -o x.csv -o x.svg",
      o.common);
  line.argument("MATRIX", o.matrix, "A Matrix Market file, plain or gzipped");
  line.value("--rhs", "ARRAY", o.rhs, parse_text, "b, or several as columns (default: A times all ones)");
  line.value("--guess", "ARRAY", o.guess, parse_text, "The x to start from (default: zero)");
  line.list(
      "-o,--output", "FILE", o.outputs,
      fmt::format("x as {}; a plot as .svg\n(default: <name>_solution.npy and <name>_convergence.svg, here)",
                  array_extensions));
  line.choice("--preconditioner", o.preconditioner, preconditioners,
              "Default: jacobi. ic is incomplete Cholesky");
  line.value("--block-size", "N", block_size, count_up_to(32),
             fmt::format("For block-jacobi, up to 32 (default {})", o.block_jacobi.block_size));
  line.value("--degree", "N", degree, count_up_to(1000),
             fmt::format("For chebyshev, up to 1000 (default {})", o.chebyshev.degree));
  line.value("--tolerance", "T", o.tolerance, parse_magnitude, "Stop at |b - A x| <= T |b| (default 1e-8)");
  line.value("--iterations", "N", o.iterations, parse_count, "At most N steps (default: ten for each row)");
  line.flag("--verify", o.verify, "Check the result against the CPU reference");
  if (!line.read(argc, argv)) return std::nullopt;

  if (block_size && o.preconditioner != Preconditioner::block_jacobi) {
    throw InvalidArgument("--block-size applies to --preconditioner block-jacobi alone");
  }
  if (degree && o.preconditioner != Preconditioner::chebyshev) {
    throw InvalidArgument("--degree applies to --preconditioner chebyshev alone");
  }
  if (block_size) o.block_jacobi.block_size = *block_size;
  if (degree) o.chebyshev.degree = *degree;
  if (o.outputs.empty()) {
    o.outputs = {stem_of(o.matrix) + "_solution.npy", stem_of(o.matrix) + "_convergence.svg"};
  }
  for (const std::string& output : o.outputs) {
    if (!is_plot(output) && !io::can_write_array(output)) {
      throw InvalidArgument(fmt::format("{}: the extension must be .svg, {}", output, array_extensions));
    }
    check_output(output, {o.matrix, o.rhs, o.guess});
  }
  return o;
}

io::Provenance provenance(const CgSolveOptions& o, const Json& result) {
  Json used{{"matrix", o.matrix},       {"rhs", o.rhs},
            {"guess", o.guess},         {"preconditioner", to_string(o.preconditioner)},
            {"tolerance", o.tolerance}, {"iterations", o.iterations ? Json(*o.iterations) : Json()}};
  if (o.preconditioner == Preconditioner::block_jacobi) used["block_size"] = o.block_jacobi.block_size;
  if (o.preconditioner == Preconditioner::chebyshev) used["degree"] = o.chebyshev.degree;
  for (const char* key : {"device", "notes", "status", "residual"}) used[key] = result[key];
  return {CgSolveOptions::app, to_text(used)};
}

}  // namespace gridkeel::apps

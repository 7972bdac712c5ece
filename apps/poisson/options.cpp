#include "poisson/options.hpp"

#include <fmt/core.h>

namespace gridkeel::apps {
namespace {

const CommandLine::Choices<std::optional<bool>> multigrid_words{
    {"auto", std::nullopt}, {"direct", false}, {"multigrid", true}};
const CommandLine::Choices<bool> float_words{{"double", false}, {"float", true}};
const CommandLine::Choices<solvers::Centring> centrings{{"cell", solvers::Centring::cell},
                                                        {"node", solvers::Centring::node}};

void refuse_with_direct(const char* option, bool is_given) {
  if (is_given) throw InvalidArgument(fmt::format("{} applies to --method multigrid alone", option));
}

}  // namespace

std::optional<PoissonOptions> parse_poisson_options(int argc, char** argv) {
  PoissonOptions o;
  std::optional<bool> multigrid;
  std::optional<double> tolerance;
  std::optional<Index> iterations;
  CommandLine line(PoissonOptions::app, "Solves div(a grad u) - s u = f on a grid of 1 to 3 axes.",
                   "  poisson_solve data/charges.csv\n"
                   "  poisson_solve data/charges.csv --boundary neumann,dirichlet:dirichlet=0.2 --spacing "
                   "0.1 -o u.csv -o u.png",
                   o.common);
  line.argument("ARRAY", o.f, "f, as .npy, file.h5:/dataset or a table");
  line.list(
      "-o,--output", "FILE", o.outputs,
      fmt::format(
          "u as {}; a picture as .png, or .svg in 1-D\n(default: <name>_solution.npy and a picture, here)",
          array_extensions));
  line.value("--boundary", "B[,B[,B]]", o.boundaries, parse_boundaries,
             "For all axes, or for each in the array's order: LOW[:HIGH]. A face is dirichlet\n"
             "(the default), neumann or periodic, with =VALUE or =FILE where it is not zero");
  line.value("--spacing", "H[,H[,H]]", o.spacings, parse_spacings,
             "For all axes, or for each in the array's order (default 1)");
  line.choice("--centring", o.centring, centrings,
              "Values lie at cells' centres (the default), or from wall to wall");
  line.value("--shift", "S", o.shift, parse_real, "s (default 0)");
  line.value("--coefficient", "ARRAY", o.coefficient, parse_text, "a, positive and shaped as f (default 1)");
  line.choice("--method", multigrid, multigrid_words, "auto: direct unless there is a coefficient");
  line.choice("--precision", o.method.in_float, float_words, "Of the solver (default: double)");
  line.value("--tolerance", "T", tolerance, parse_magnitude,
             "Multigrid stops at this relative residual (default 1e-8; 1e-5 in float)");
  line.value("--iterations", "N", iterations, parse_count,
             fmt::format("At most N cycles of multigrid (default {})", o.method.iterations));
  line.value("--guess", "ARRAY", o.guess, parse_text, "The u that multigrid starts from (default: zero)");
  line.flag("--verify", o.verify, "Check the result against the CPU reference");
  if (!line.read(argc, argv)) return std::nullopt;

  o.method.multigrid = multigrid.value_or(!o.coefficient.empty());
  if (!o.method.multigrid) {
    refuse_with_direct("--coefficient", !o.coefficient.empty());
    refuse_with_direct("--tolerance", tolerance.has_value());
    refuse_with_direct("--iterations", iterations.has_value());
    refuse_with_direct("--guess", !o.guess.empty());
    return o;
  }
  if (o.shift < 0) {
    throw InvalidArgument(fmt::format(
        "--shift is {}, but multigrid needs 0 or more; the direct method takes any shift, but no coefficient",
        o.shift));
  }
  o.method.tolerance = tolerance.value_or(o.method.in_float ? 1e-5 : 1e-8);
  o.method.iterations = iterations.value_or(o.method.iterations);
  return o;
}

std::string method_word(const PoissonOptions& o) {
  return word_for(std::optional(o.method.multigrid), multigrid_words);
}

std::string precision_word(const PoissonOptions& o) { return word_for(o.method.in_float, float_words); }

std::string centring_word(const PoissonOptions& o) { return word_for(o.centring, centrings); }

io::Provenance provenance(const PoissonOptions& o, const Json& result) {
  Json used{{"array", o.f},          {"boundary", to_string(o.boundaries)},
            {"spacing", o.spacings}, {"centring", centring_word(o)},
            {"shift", o.shift},      {"coefficient", o.coefficient}};
  if (o.method.multigrid) {
    used.update({{"tolerance", o.method.tolerance}, {"iterations", o.method.iterations}, {"guess", o.guess}});
  }
  for (const char* key : {"method", "precision", "device", "warnings", "status", "residual"})
    used[key] = result[key];
  return {PoissonOptions::app, to_text(used)};
}

}  // namespace gridkeel::apps

#pragma once

// poisson_solve's command line.

#include <optional>
#include <string>
#include <vector>

#include "common/console.hpp"
#include "gridkeel/io/output.hpp"
#include "poisson/boundary_text.hpp"
#include "poisson/solving.hpp"

namespace gridkeel::apps {

struct PoissonOptions {
  static constexpr const char* app = "poisson_solve";

  CommonOptions common;
  std::string f, coefficient, guess;
  /// Empty for the defaults, which depend on the array.
  std::vector<std::string> outputs;
  /// In the order of the array's axes, slowest first.
  std::vector<AxisOption> boundaries{AxisOption{}};
  std::vector<double> spacings{1};
  solvers::Centring centring = solvers::Centring::cell;
  double shift = 0;
  PoissonMethod method;
  bool verify = false;
};

std::optional<PoissonOptions> parse_poisson_options(int argc, char** argv);

/// The words of --method, --precision and --centring.
std::string method_word(const PoissonOptions& options);
std::string precision_word(const PoissonOptions& options);
std::string centring_word(const PoissonOptions& options);

io::Provenance provenance(const PoissonOptions& options, const Json& result);

}  // namespace gridkeel::apps

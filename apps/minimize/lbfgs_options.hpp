#pragma once

// lbfgs_minimize's command line.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/console.hpp"
#include "gridkeel/io/output.hpp"
#include "gridkeel/solvers/lbfgs.hpp"

namespace gridkeel::apps {

struct LbfgsMinimizeOptions {
  static constexpr const char* app = "lbfgs_minimize";

  CommonOptions common;
  /// One of the first two is empty.
  std::string function, objective;
  std::string data, bounds, start;
  std::optional<Index> dimensions;
  std::vector<std::string> outputs;
  /// Its gradient tolerance is set.
  solvers::LbfgsOptions solver;
  bool in_double = true;
  bool check_gradient = false;
  bool verify = false;
  std::uint64_t seed = 0;

  /// The built-in function's, or the file's without its folder.
  std::string name() const;
  std::string precision() const { return in_double ? "double" : "float"; }
};

std::optional<LbfgsMinimizeOptions> parse_lbfgs_options(int argc, char** argv);

io::Provenance provenance(const LbfgsMinimizeOptions& options, const Json& result);

}  // namespace gridkeel::apps

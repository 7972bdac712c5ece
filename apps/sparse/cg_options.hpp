#pragma once

// cg_solve's command line.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/console.hpp"
#include "gridkeel/io/output.hpp"
#include "gridkeel/sparse/preconditioners.hpp"

namespace gridkeel::apps {

enum class Preconditioner : std::uint8_t { none, jacobi, block_jacobi, chebyshev, incomplete_cholesky };

/// Its word on the command line.
std::string to_string(Preconditioner preconditioner);

struct CgSolveOptions {
  static constexpr const char* app = "cg_solve";

  CommonOptions common;
  std::string matrix, rhs, guess;
  std::vector<std::string> outputs;
  Preconditioner preconditioner = Preconditioner::jacobi;
  sparse::BlockJacobiOptions block_jacobi;
  sparse::ChebyshevOptions chebyshev;
  double tolerance = 1e-8;
  std::optional<Index> iterations;
  bool verify = false;
};

std::optional<CgSolveOptions> parse_cg_options(int argc, char** argv);

/// Whether an output is the convergence plot, and not the solution.
bool is_plot(const std::string& output);

io::Provenance provenance(const CgSolveOptions& options, const Json& result);

}  // namespace gridkeel::apps

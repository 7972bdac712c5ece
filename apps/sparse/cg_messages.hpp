#pragma once

// What cg_solve tells its user when a system cannot be solved. Rows and columns count from 1, as in the file.

#include <string>

#include "gridkeel/solvers/report.hpp"
#include "gridkeel/sparse/matrix.hpp"

namespace gridkeel::apps {

std::string explain_asymmetry(const sparse::Triplets& matrix, const sparse::Asymmetry& asymmetry);

/// For a preconditioner's complaint about `row`, which counts from 0.
std::string explain_not_positive_definite(const sparse::Triplets& matrix, Index row);

/// Why a solve did not converge, and what to try.
std::string advice(const solvers::Report& report, double tolerance, bool has_strongest_preconditioner);

}  // namespace gridkeel::apps

#include "sparse/cg_messages.hpp"

#include <fmt/core.h>

#include <complex>

#include "common/console.hpp"

namespace gridkeel::apps {
namespace {

std::complex<double> value_at(const sparse::Triplets& matrix, Index row, Index column) {
  std::complex<double> sum = 0;
  for (Index k = 0; k < matrix.size(); ++k) {
    if (matrix.row_indices[k] != row || matrix.column_indices[k] != column) continue;
    sum += std::complex(matrix.values.empty() ? 1 : matrix.values[k],
                        matrix.is_complex() ? matrix.imaginary_parts[k] : 0);
  }
  return sum;
}

/// "entry (3, 1) is 2.5".
std::string describe_entry(const sparse::Triplets& matrix, Index row, Index column) {
  const std::complex<double> value = value_at(matrix, row, column);
  return fmt::format("entry ({}, {}) is {}{}", row + 1, column + 1, value.real(),
                     value.imag() == 0 ? "" : fmt::format("{:+}i", value.imag()));
}

}  // namespace

std::string explain_asymmetry(const sparse::Triplets& matrix, const sparse::Asymmetry& asymmetry) {
  const auto [row, column, size] = asymmetry;
  return fmt::format("the matrix is not {}, as CG needs it to be: {} {}",
                     matrix.is_complex() ? "Hermitian (conjugate symmetric)" : "symmetric",
                     describe_entry(matrix, row, column),
                     row == column ? "but must be real" : "but " + describe_entry(matrix, column, row));
}

std::string explain_not_positive_definite(const sparse::Triplets& matrix, Index row) {
  const double diagonal = value_at(matrix, row, row).real();
  return fmt::format(
      "the matrix is not positive definite, as CG needs it to be: in row {}, {}{}", row + 1,
      diagonal > 0 ? "the preconditioner's pivot is not positive" : describe_entry(matrix, row, row),
      diagonal < 0 ? "" : "; if it is semi-definite, try --preconditioner none");
}

std::string advice(const solvers::Report& report, double tolerance, bool has_strongest_preconditioner) {
  switch (report.status) {
    case solvers::Status::iteration_limit:
      return fmt::format(
          "the residual is still {:.1e} after {}, above {:g}; raise --iterations, or {}", report.residual,
          counted(report.iterations, "iteration"), tolerance,
          has_strongest_preconditioner ? "check that the matrix is not singular" : "try --preconditioner ic");
    case solvers::Status::stagnated:
      return fmt::format(
          "the residual stagnated at {:.1e}, above {:g}, since rounding allows no better; "
          "try --tolerance {:.0e}",
          report.residual, tolerance, 3 * report.residual);
    case solvers::Status::indefinite:
      return "the matrix is indefinite or singular, and CG needs it positive definite; check its signs and "
             "boundary conditions, or use a solver such as MINRES";
    case solvers::Status::not_finite:
      return "a number overflowed; scale the matrix and the right side nearer to 1";
    case solvers::Status::converged:
    case solvers::Status::stopped:
      break;
  }
  return std::string(solvers::to_string(report.status));
}

}  // namespace gridkeel::apps

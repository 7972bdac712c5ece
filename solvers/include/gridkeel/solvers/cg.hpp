#pragma once

#include <functional>
#include <optional>
#include <type_traits>

#include "gridkeel/core/complex.hpp"
#include "gridkeel/core/linear_operator.hpp"
#include "gridkeel/solvers/report.hpp"

namespace gridkeel::solvers {

struct Progress {
  Index iteration = 0;
  /// The recurrence's estimate of |b - A x| / |b|.
  double residual = 0;
};

struct CgOptions {
  /// Stops at |b - A x| <= tolerance |b|. By default 1e-8 in double and 1e-5 in float. With 0 it iterates
  /// until the limit, or until the residual is down to rounding error.
  std::optional<double> tolerance;
  /// By default ten times the number of unknowns.
  std::optional<Index> max_iterations;
  /// Called after each iteration; false stops the solve. It costs a wait for the device each time.
  std::function<bool(const Progress&)> on_iteration;
};

/// Solves A x = b by conjugate gradients, starting from x, for a Hermitian positive definite A in float,
/// double or their Complex types. It holds three more vectors, and waits for the result.
template <class T>
Report cg(const Device& device, const LinearOperator<T>& a, std::type_identity_t<Span<const T>> b,
          std::type_identity_t<Span<T>> x, const CgOptions& options = {});

}  // namespace gridkeel::solvers

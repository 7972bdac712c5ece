#pragma once

// Conjugate gradients on A x = b, for a Hermitian positive definite A in float, double or their Complex
// types. A preconditioner is an operator near the inverse of A, and Hermitian positive definite too.

#include <functional>
#include <memory>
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
  /// Called after every `callback_interval` iterations; false stops the solve. Each call waits for the
  /// device.
  std::function<bool(const Progress&)> on_iteration;
  /// Whether to fill Report::history, which costs no such waits.
  bool history = false;
  /// on_iteration hears of the iterations whose numbers are multiples of this.
  Index callback_interval = 1;
};

/// Three work vectors and a recorded iteration, for many solves with one operator. The operators must outlive
/// the plan, and stay where they are; between solves they may be assigned to, and a sparse::Matrix may take
/// new values.
template <class T>
class CgPlan {
 public:
  explicit CgPlan(const LinearOperator<T>& a);
  CgPlan(const LinearOperator<T>& a, const LinearOperator<T>& preconditioner);
  explicit CgPlan(const LinearOperator<T>&&) = delete;
  CgPlan(const LinearOperator<T>&&, const LinearOperator<T>&) = delete;
  CgPlan(const LinearOperator<T>&, const LinearOperator<T>&&) = delete;
  CgPlan(CgPlan&&) noexcept;
  CgPlan& operator=(CgPlan&&) noexcept;
  ~CgPlan();

  /// Starts from x, and waits for the result. Throws InvalidArgument for a sparse::Matrix that is not
  /// Hermitian.
  Report solve(Span<const T> b, Span<T> x, const CgOptions& options = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// One solve, as CgPlan::solve.
template <class T>
Report cg(const Device& device, const LinearOperator<T>& a, std::type_identity_t<Span<const T>> b,
          std::type_identity_t<Span<T>> x, const CgOptions& options = {});

template <class T>
Report cg(const Device& device, const LinearOperator<T>& a, const LinearOperator<T>& preconditioner,
          std::type_identity_t<Span<const T>> b, std::type_identity_t<Span<T>> x,
          const CgOptions& options = {});

}  // namespace gridkeel::solvers

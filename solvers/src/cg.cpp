#include "gridkeel/solvers/cg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "cg_recurrence.hpp"
#include "gridkeel/core/vector_ops.hpp"

namespace gridkeel::solvers {
namespace {

void check_same_device(const Device& device, const Device& other, const char* what) {
  if (other == device) return;
  throw InvalidArgument(fmt::format("cg: the {} belongs to another Device ({}) than the solve ({})", what,
                                    other.name(), device.name()));
}

template <class T>
void check_operators(const LinearOperator<T>& a, const LinearOperator<T>* preconditioner) {
  if (a.rows() != a.columns()) {
    throw InvalidArgument(fmt::format("cg: the operator is {} by {}, not square", a.rows(), a.columns()));
  }
  if (preconditioner == nullptr) return;
  check_same_device(a.device(), preconditioner->device(), "preconditioner");
  if (preconditioner->rows() != a.rows() || preconditioner->columns() != a.rows()) {
    throw InvalidArgument(fmt::format("cg: the preconditioner is {} by {}, and the operator {} by {}",
                                      preconditioner->rows(), preconditioner->columns(), a.rows(), a.rows()));
  }
}

void check_options(const CgOptions& options) {
  if (!(options.tolerance.value_or(0) >= 0)) {
    throw InvalidArgument(fmt::format("cg: the tolerance {} is not 0 or more", *options.tolerance));
  }
  if (options.max_iterations.value_or(0) < 0) {
    throw InvalidArgument(fmt::format("cg: max_iterations is negative: {}", *options.max_iterations));
  }
}

// The recurrence drifts from the true residual, so it is restarted for as long as that gains a factor of 2. A
// restart aims at most a factor of 8 lower, so that one which cannot succeed is soon found out.
template <class T>
Report solve_in_legs(CgRecurrence<T>& recurrence, Span<const T> b, double b_norm, Span<T> x,
                     const CgOptions& options, bool conjugate) {
  // Below this the residual is rounding error, which a singular operator would amplify without bound.
  constexpr double rounding_level = 4 * std::numeric_limits<RealOf<T>>::epsilon();
  const double tolerance = options.tolerance.value_or(std::is_same_v<RealOf<T>, float> ? 1e-5 : 1e-8);
  const double target = std::max(tolerance, rounding_level) * b_norm;

  std::vector<double> history;
  Leg leg{.iteration_limit = options.max_iterations.value_or(10 * b.size()),
          .conjugate = conjugate,
          .at_once = static_cast<bool>(options.on_iteration)};
  if (options.on_iteration || options.history) {
    leg.observe = [&](Index iteration, double estimate) {
      if (options.history) history.push_back(estimate / b_norm);
      return !options.on_iteration || options.on_iteration({iteration, estimate / b_norm});
    };
  }
  LegEnd end;
  double required = std::numeric_limits<double>::infinity();
  for (bool first = true;; first = false) {
    const double residual = recurrence.recompute_residual(b, x);
    if (first && options.history) history.push_back(residual / b_norm);
    const auto report = [&](Status status) {
      return Report{status, end.iterations, residual / b_norm, std::move(history)};
    };
    if (!std::isfinite(residual)) return report(Status::not_finite);
    if (residual / b_norm <= tolerance) return report(Status::converged);
    if (end.breakdown != Status::converged) return report(end.breakdown);
    if (end.iterations >= leg.iteration_limit) return report(Status::iteration_limit);
    if (residual > required || residual / b_norm <= rounding_level) return report(Status::stagnated);

    required = tolerance < rounding_level ? 0 : residual / 2;
    leg.residual = residual;
    leg.target = first ? target : std::max(std::min(target, residual / 3), residual / 8);
    leg.first_iteration = end.iterations;
    end = recurrence.iterate(x, leg);
  }
}

}  // namespace

template <class T>
Report solve_by_recurrence(CgRecurrence<T>& recurrence, Span<const T> b, Span<T> x, const CgOptions& options,
                           bool conjugate) {
  const Device& device = recurrence.device();
  detail::check_span(device, b, recurrence.size(), "cg: b");
  detail::check_span(device, x, recurrence.size(), "cg: x");
  detail::check_disjoint(b, x, "cg: b and x");
  check_options(options);
  recurrence.require_hermitian();

  const double b_norm = norm(device, b);
  if (b_norm > 0 && std::isfinite(b_norm))
    return solve_in_legs<T>(recurrence, b, b_norm, x, options, conjugate);
  if (b_norm == 0) set_zero(device, x);
  return {b_norm == 0 ? Status::converged : Status::not_finite, 0, b_norm,
          std::vector<double>(options.history ? 1 : 0, b_norm)};
}

template <class T>
class CgPlan<T>::State : public CgRecurrence<T> {
 public:
  using CgRecurrence<T>::CgRecurrence;
};

template <class T>
CgPlan<T>::CgPlan(const LinearOperator<T>& a) {
  check_operators<T>(a, nullptr);
  state_ = std::make_unique<State>(a, nullptr);
}

template <class T>
CgPlan<T>::CgPlan(const LinearOperator<T>& a, const LinearOperator<T>& preconditioner) {
  check_operators(a, &preconditioner);
  state_ = std::make_unique<State>(a, &preconditioner);
}

template <class T>
CgPlan<T>::CgPlan(CgPlan&&) noexcept = default;
template <class T>
CgPlan<T>& CgPlan<T>::operator=(CgPlan&&) noexcept = default;
template <class T>
CgPlan<T>::~CgPlan() = default;

template <class T>
Report CgPlan<T>::solve(Span<const T> b, Span<T> x, const CgOptions& options) {
  return solve_by_recurrence<T>(*state_, b, x, options, true);
}

template <class T>
Report cg(const Device& device, const LinearOperator<T>& a, std::type_identity_t<Span<const T>> b,
          std::type_identity_t<Span<T>> x, const CgOptions& options) {
  check_same_device(device, a.device(), "operator");
  return CgPlan<T>(a).solve(b, x, options);
}

template <class T>
Report cg(const Device& device, const LinearOperator<T>& a, const LinearOperator<T>& preconditioner,
          std::type_identity_t<Span<const T>> b, std::type_identity_t<Span<T>> x, const CgOptions& options) {
  check_same_device(device, a.device(), "operator");
  return CgPlan<T>(a, preconditioner).solve(b, x, options);
}

#define GK_INSTANTIATE_CG(T)                                                                                \
  template Report solve_by_recurrence(CgRecurrence<T>&, Span<const T>, Span<T>, const CgOptions&, bool);    \
  template class CgPlan<T>;                                                                                 \
  template Report cg<T>(const Device&, const LinearOperator<T>&, Span<const T>, Span<T>, const CgOptions&); \
  template Report cg<T>(const Device&, const LinearOperator<T>&, const LinearOperator<T>&, Span<const T>,   \
                        Span<T>, const CgOptions&)
GK_INSTANTIATE_CG(float);
GK_INSTANTIATE_CG(double);
GK_INSTANTIATE_CG(Complex<float>);
GK_INSTANTIATE_CG(Complex<double>);

}  // namespace gridkeel::solvers

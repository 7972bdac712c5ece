#include "gridkeel/solvers/cg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "cg_kernels.hpp"
#include "gridkeel/core/detail/execution.hpp"
#include "gridkeel/core/vector_ops.hpp"

namespace gridkeel::solvers {
namespace {

template <class T>
void check_arguments(const Device& device, const LinearOperator<T>& a, Span<const T> b, Span<T> x,
                     const CgOptions& options) {
  if (a.device() != device) {
    throw InvalidArgument(
        fmt::format("cg: the operator belongs to another Device ({}) than the one given ({})",
                    a.device().name(), device.name()));
  }
  if (a.rows() != a.columns()) {
    throw InvalidArgument(fmt::format("cg: the operator is {} by {}, not square", a.rows(), a.columns()));
  }
  detail::check_span(device, b, a.rows(), "cg: b");
  detail::check_span(device, x, a.rows(), "cg: x");
  detail::check_disjoint(b, x, "cg: b and x");
  if (!(options.tolerance.value_or(0) >= 0)) {
    throw InvalidArgument(fmt::format("cg: the tolerance {} is not 0 or more", *options.tolerance));
  }
  if (options.max_iterations.value_or(0) < 0) {
    throw InvalidArgument(fmt::format("cg: max_iterations is negative: {}", *options.max_iterations));
  }
}

/// The vectors and the recurrence of one solve.
template <class T>
class Recurrence {
 public:
  Recurrence(const LinearOperator<T>& a, Span<const T> b, Span<T> x)
      : device_(a.device()),
        a_(a),
        b_(b),
        r_(device_, b.size()),
        p_(device_, b.size()),
        q_(device_, b.size()),
        scalars_(device_, 1),
        kernels_{scalars_.data(), x, r_, p_, q_} {}

  /// Sets r = b - A x, and returns its norm.
  double recompute_residual() {
    copy(device_, b_, r_);
    if (norm(device_, kernels_.x) != 0) {
      a_.apply(kernels_.x, q_);
      axpy(device_, T(-1), q_, r_);
    }
    return norm(device_, r_);
  }

  /// Iterates from the residual just recomputed until its estimate is down to `target`.
  CgScalars iterate(double residual, double target, Index done, Index limit,
                    const std::function<bool(Index, double)>& keep_going) {
    const double unscale = std::ldexp(1.0, std::ilogb(residual));
    CgScalars state{.unscale = unscale,
                    .rr_target = abs2(target / unscale),
                    .iterations = done,
                    .iteration_limit = limit};
    upload(device_, std::array{state}, scalars_);
    kernels_.start(device_);
    const auto step = [&] {
      a_.apply(p_, q_);
      kernels_.step(device_);
    };
    if (!keep_going) {
      detail::repeat_while(device_, &scalars_.data()->proceed, a_.capturable(), step);
      return download(scalars_).front();
    }
    while (state.proceed != 0) {
      step();
      state = download(scalars_).front();
      if (state.breakdown == Status::converged &&
          !keep_going(state.iterations, std::sqrt(state.rr) * unscale)) {
        state.breakdown = Status::stopped;
        break;
      }
    }
    return state;
  }

 private:
  Device device_;
  const LinearOperator<T>& a_;
  Span<const T> b_;
  Buffer<T> r_, p_, q_;
  Buffer<CgScalars> scalars_;
  CgKernels<T> kernels_;
};

}  // namespace

template <class T>
Report cg(const Device& device, const LinearOperator<T>& a, std::type_identity_t<Span<const T>> b,
          std::type_identity_t<Span<T>> x, const CgOptions& options) {
  check_arguments(device, a, b, x, options);
  const double tolerance = options.tolerance.value_or(std::is_same_v<RealOf<T>, float> ? 1e-5 : 1e-8);
  const Index limit = options.max_iterations.value_or(10 * a.rows());
  // Below this the residual is rounding error, which a singular operator would amplify without bound.
  constexpr double rounding_level = 4 * std::numeric_limits<RealOf<T>>::epsilon();

  const double b_norm = norm(device, b);
  if (!std::isfinite(b_norm)) return {Status::not_finite, 0, b_norm};
  if (b_norm == 0) {
    set_zero(device, x);
    return {Status::converged, 0, 0};
  }
  std::function<bool(Index, double)> keep_going;
  if (options.on_iteration) {
    keep_going = [&](Index iteration, double r) { return options.on_iteration({iteration, r / b_norm}); };
  }

  // The recurrence drifts from the true residual, so it is restarted for as long as that gains a factor of 2.
  Recurrence<T> recurrence(a, b, x);
  CgScalars state;
  double required = std::numeric_limits<double>::infinity();
  while (true) {
    const double residual = recurrence.recompute_residual();
    const auto report = [&](Status status) { return Report{status, state.iterations, residual / b_norm}; };
    if (!std::isfinite(residual)) return report(Status::not_finite);
    if (residual / b_norm <= tolerance) return report(Status::converged);
    if (state.breakdown != Status::converged) return report(state.breakdown);
    if (state.iterations >= limit) return report(Status::iteration_limit);
    if (residual > required || residual / b_norm <= rounding_level) return report(Status::stagnated);

    required = tolerance < rounding_level ? 0 : residual / 2;
    state = recurrence.iterate(residual, std::max(tolerance, rounding_level) * b_norm, state.iterations,
                               limit, keep_going);
  }
}

#define GK_INSTANTIATE_CG(T) \
  template Report cg<T>(const Device&, const LinearOperator<T>&, Span<const T>, Span<T>, const CgOptions&)
GK_INSTANTIATE_CG(float);
GK_INSTANTIATE_CG(double);
GK_INSTANTIATE_CG(Complex<float>);
GK_INSTANTIATE_CG(Complex<double>);

}  // namespace gridkeel::solvers

#include "cg_recurrence.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "gridkeel/core/vector_ops.hpp"

namespace gridkeel::solvers {
namespace {

template <class T>
Span<const RealOf<T>> diagonal_of(const LinearOperator<T>* preconditioner) {
  const auto* hooks = dynamic_cast<const detail::SolverHooks<T>*>(preconditioner);
  return hooks != nullptr ? hooks->as_diagonal() : Span<const RealOf<T>>{};
}

}  // namespace

template <class T>
CgRecurrence<T>::CgRecurrence(const LinearOperator<T>& a, const LinearOperator<T>* preconditioner)
    : a_(a),
      hooks_(dynamic_cast<const detail::SolverHooks<T>*>(&a)),
      preconditioner_(preconditioner),
      r_(device(), size()),
      p_(device(), size()),
      q_(device(), size()),
      scalars_(device(), 1),
      log_(zeros<double>(device(), CgKernels<T>::log_size)),
      kernels_{.scalars = scalars_.data(),
               .log = log_.data(),
               .r = r_,
               .p = p_,
               .q = q_,
               .diagonal = diagonal_of(preconditioner),
               .z_in_q = preconditioner != nullptr && diagonal_of(preconditioner).empty()},
      loop_(device(), &scalars_.data()->proceed,
            a.capturable() && (preconditioner == nullptr || preconditioner->capturable()),
            [this] { enqueue_iteration(); }) {}

template <class T>
void CgRecurrence<T>::require_hermitian() {
  if (hooks_ != nullptr) hooks_->require_hermitian(r_, p_, q_);
}

template <class T>
double CgRecurrence<T>::recompute_residual(Span<const T> b, Span<const T> x) {
  copy(device(), b, r_);
  if (norm(device(), x) != 0) {
    a_.apply(x, q_);
    axpy(device(), T(-1), q_, r_);
  }
  return norm(device(), r_);
}

template <class T>
void CgRecurrence<T>::enqueue_iteration() {
  if (hooks_ == nullptr || !hooks_->apply_with_energy(p_, q_, &scalars_.data()->pq)) {
    a_.apply(p_, q_);
    kernels_.measure_curvature(device());
  }
  kernels_.step_residual(device());
  if (kernels_.z_in_q) {
    preconditioner_->apply(r_, q_);
    kernels_.measure_preconditioned(device());
  }
  kernels_.step_solution_and_turn(device());
}

template <class T>
LegEnd CgRecurrence<T>::iterate(Span<T> x, const Leg& leg) {
  constexpr Index log_size = CgKernels<T>::log_size;
  const double unscale = std::ldexp(1.0, std::ilogb(leg.residual));
  CgScalars<T> state{.x = x.data(),
                     .unscale = unscale,
                     .rr_target = abs2(leg.target / unscale),
                     .conjugate = leg.conjugate,
                     .iterations = leg.first_iteration};
  // An observer makes the loop pause: after each iteration, or whenever the log is full.
  const Index between_pauses = !leg.observe ? leg.iteration_limit : (leg.at_once ? 1 : log_size);
  for (bool starting = true;; starting = false) {
    const Index before = state.iterations;
    state.pause_at = before + std::min(between_pauses, leg.iteration_limit - before);
    state.proceed = 1;
    upload(device(), std::array{state}, scalars_);
    if (starting) {
      kernels_.rescale_residual(device());
      if (kernels_.z_in_q) preconditioner_->apply(r_, q_);
      kernels_.start_direction(device());
    }
    loop_.run(state.pause_at - before);
    state = download(scalars_).front();

    if (leg.observe) {
      const std::vector<double> log = state.iterations > before + 1 ? download(log_) : std::vector<double>{};
      for (Index i = before + 1; i <= state.iterations; ++i) {
        const double rr = i == state.iterations ? state.rr : log[i % log_size];
        if (!leg.observe(i, std::sqrt(rr) * unscale)) return {i, Status::stopped};
      }
    }
    if (state.breakdown != Status::converged || state.rr <= state.rr_target ||
        state.iterations >= leg.iteration_limit) {
      return {state.iterations, state.breakdown};
    }
  }
}

template class CgRecurrence<float>;
template class CgRecurrence<double>;
template class CgRecurrence<Complex<float>>;
template class CgRecurrence<Complex<double>>;

}  // namespace gridkeel::solvers

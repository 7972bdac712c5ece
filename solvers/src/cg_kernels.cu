#include <cfloat>

#include "cg_kernels.hpp"
#include "gridkeel/core/reduce.cuh"

namespace gridkeel::solvers {
namespace {

using detail::widen;

/// What a product that must be positive, p.q or r.z, says of the solve.
GK_HD Status judge_positive(double product) {
  if (product > 0 && product <= DBL_MAX) return Status::converged;
  return product <= 0 && product >= -DBL_MAX ? Status::indefinite : Status::not_finite;
}

/// Re(conj(a) b), which is all of such a product for a Hermitian operator.
template <class T>
GK_HD double real_product(T a, T b) {
  return real(conj(widen(a)) * widen(b));
}

template <class T>
GK_HD T preconditioned(const CgKernels<T>& cg, Index i) {
  if (cg.z_in_q) return cg.q[i];
  return cg.diagonal.empty() ? cg.r[i] : cg.diagonal[i] * cg.r[i];
}

struct ResidualSums {
  double rr, rz;
  GK_HD ResidualSums operator+(ResidualSums other) const { return {rr + other.rr, rz + other.rz}; }
};

template <class T>
struct Rescale {
  CgKernels<T> cg;
  GK_HD void operator()(Index i) const { cg.r[i] = static_cast<T>(widen(cg.r[i]) / cg.scalars->unscale); }
};

template <class T>
struct StartDirection {
  CgKernels<T> cg;

  GK_HD double operator()(Index i) const {
    const T z = preconditioned(cg, i);
    cg.p[i] = z;
    return real_product(cg.r[i], z);
  }
};

template <class T>
struct BeginRecurrence {
  CgScalars<T>* scalars;

  GK_HD void operator()(double rz) const {
    scalars->rz = rz;
    scalars->breakdown = judge_positive(rz);
  }
};

template <class T>
struct RealProduct {
  Span<const T> a, b;
  GK_HD double operator()(Index i) const { return real_product(a[i], b[i]); }
};

template <class T>
GK_HD bool can_step(const CgScalars<T>& s) {
  return s.proceed != 0 && s.breakdown == Status::converged && s.pq > 0;
}

// Two reads and a write, and a third read for a diagonal.
template <class T>
struct StepResidual {
  CgKernels<T> cg;

  GK_HD ResidualSums operator()(Index i) const {
    const T r = cg.r[i];
    const T q = cg.q[i];
    const double weight = cg.diagonal.empty() ? 1 : cg.diagonal[i];
    const CgScalars<T>& s = *cg.scalars;
    if (!can_step(s)) return {0, 0};
    const T stepped = r - static_cast<RealOf<T>>(s.rz / s.pq) * q;
    cg.r[i] = stepped;
    const double square = abs2(widen(stepped));
    return {square, weight * square};
  }
};

template <class T>
struct ChooseTurn {
  CgScalars<T>* scalars;

  GK_HD void operator()(double rz) const {
    CgScalars<T>& s = *scalars;
    if (!s.stepped) return;
    s.beta = s.conjugate ? rz / s.rz : 0;
    s.rz = rz;
    if (s.rr > s.rr_target) s.breakdown = judge_positive(rz);
    if (s.breakdown != Status::converged) s.proceed = 0;
  }
};

template <class T>
struct CountStep {
  CgKernels<T> cg;

  GK_HD void operator()(ResidualSums sums) const {
    CgScalars<T>& s = *cg.scalars;
    if (s.proceed != 0 && s.breakdown == Status::converged) {
      s.breakdown = sums.rr <= DBL_MAX ? judge_positive(s.pq) : Status::not_finite;
    }
    s.stepped = can_step(s);
    if (s.stepped) {
      s.x_step = s.rz / s.pq * s.unscale;
      s.rr = sums.rr;
      cg.log[++s.iterations % cg.log_size] = sums.rr;
    }
    s.proceed = s.stepped && s.rr > s.rr_target && s.iterations < s.pause_at;
    if (!cg.z_in_q) ChooseTurn<T>{cg.scalars}(sums.rz);
  }
};

// x waits until here, where p is read anyway: three reads and two writes.
template <class T>
struct StepSolutionAndTurn {
  CgKernels<T> cg;

  GK_HD void operator()(Index i) const {
    const T p = cg.p[i];
    const T z = preconditioned(cg, i);
    const CgScalars<T> s = *cg.scalars;
    if (!s.stepped) return;
    s.x[i] += static_cast<RealOf<T>>(s.x_step) * p;
    cg.p[i] = z + static_cast<RealOf<T>>(s.beta) * p;
  }
};

}  // namespace

template <class T>
void CgKernels<T>::rescale_residual(const Device& device) const {
  for_each(device, r.size(), Rescale<T>{*this});
}

template <class T>
void CgKernels<T>::start_direction(const Device& device) const {
  transform_reduce(device, r.size(), 0.0, Plus{}, StartDirection<T>{*this}, BeginRecurrence<T>{scalars});
}

template <class T>
void CgKernels<T>::measure_curvature(const Device& device) const {
  transform_reduce(device, r.size(), 0.0, Plus{}, RealProduct<T>{p, q},
                   detail::StoreResult<double>{&scalars->pq});
}

template <class T>
void CgKernels<T>::step_residual(const Device& device) const {
  transform_reduce(device, r.size(), ResidualSums{0, 0}, Plus{}, StepResidual<T>{*this}, CountStep<T>{*this});
}

template <class T>
void CgKernels<T>::measure_preconditioned(const Device& device) const {
  transform_reduce(device, r.size(), 0.0, Plus{}, RealProduct<T>{r, q}, ChooseTurn<T>{scalars});
}

template <class T>
void CgKernels<T>::step_solution_and_turn(const Device& device) const {
  for_each(device, r.size(), StepSolutionAndTurn<T>{*this});
}

template struct CgKernels<float>;
template struct CgKernels<double>;
template struct CgKernels<Complex<float>>;
template struct CgKernels<Complex<double>>;

}  // namespace gridkeel::solvers

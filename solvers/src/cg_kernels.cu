#include <cfloat>

#include "cg_kernels.hpp"
#include "gridkeel/core/reduce.cuh"

namespace gridkeel::solvers {
namespace {

using detail::widen;

GK_HD bool is_finite(double value) { return value >= -DBL_MAX && value <= DBL_MAX; }

template <class T>
struct ScaleAndMeasure : CgKernels<T> {
  GK_HD double operator()(Index i) const {
    const auto scaled = static_cast<T>(widen(this->r[i]) / this->scalars->unscale);
    this->p[i] = this->r[i] = scaled;
    return abs2(widen(scaled));
  }
};

struct StoreResidual {
  CgScalars* scalars;
  GK_HD void operator()(double rr) const { scalars->rr = rr; }
};

// p.q, which is real for a Hermitian operator.
template <class T>
struct Curvature {
  Span<const T> p, q;
  GK_HD double operator()(Index i) const { return real(conj(widen(p[i])) * widen(q[i])); }
};

// alpha = r.r / p.q
struct ChooseStep {
  CgScalars* scalars;

  GK_HD void operator()(double pq) const {
    if (scalars->proceed == 0) return;
    scalars->alpha = scalars->rr / pq;
    if (pq <= 0) {
      scalars->breakdown = Status::indefinite;
    } else if (!is_finite(pq) || !is_finite(scalars->alpha)) {
      scalars->breakdown = Status::not_finite;
    }
  }
};

// x += alpha p and r -= alpha q, returning r.r in the same pass: four reads, two writes.
template <class T>
struct StepAndMeasure : CgKernels<T> {
  GK_HD double operator()(Index i) const {
    const CgScalars& s = *this->scalars;
    if (s.proceed == 0 || s.breakdown != Status::converged) return 0;
    const T solution = this->x[i] + static_cast<RealOf<T>>(s.alpha * s.unscale) * this->p[i];
    const T residual = this->r[i] - static_cast<RealOf<T>>(s.alpha) * this->q[i];
    this->x[i] = solution;
    this->r[i] = residual;
    return abs2(widen(residual));
  }
};

// beta = r.r / (r.r before the step)
struct DecideToProceed {
  CgScalars* scalars;

  GK_HD void operator()(double rr) const {
    CgScalars& s = *scalars;
    if (s.proceed == 0) return;
    if (s.breakdown == Status::converged) {
      s.beta = rr / s.rr;
      s.rr = rr;
      ++s.iterations;
      if (!is_finite(rr)) s.breakdown = Status::not_finite;
    }
    s.proceed = s.breakdown == Status::converged && rr > s.rr_target && s.iterations < s.iteration_limit;
  }
};

// p = r + beta p
template <class T>
struct TurnDirection : CgKernels<T> {
  GK_HD void operator()(Index i) const {
    if (this->scalars->proceed == 0) return;
    this->p[i] = this->r[i] + static_cast<RealOf<T>>(this->scalars->beta) * this->p[i];
  }
};

}  // namespace

template <class T>
void CgKernels<T>::start(const Device& device) const {
  transform_reduce(device, r.size(), 0.0, Plus{}, ScaleAndMeasure<T>{*this}, StoreResidual{scalars});
}

template <class T>
void CgKernels<T>::step(const Device& device) const {
  transform_reduce(device, r.size(), 0.0, Plus{}, Curvature<T>{p, q}, ChooseStep{scalars});
  transform_reduce(device, r.size(), 0.0, Plus{}, StepAndMeasure<T>{*this}, DecideToProceed{scalars});
  for_each(device, r.size(), TurnDirection<T>{*this});
}

template struct CgKernels<float>;
template struct CgKernels<double>;
template struct CgKernels<Complex<float>>;
template struct CgKernels<Complex<double>>;

}  // namespace gridkeel::solvers

#pragma once

#include "gridkeel/core/complex.hpp"
#include "gridkeel/core/device.hpp"
#include "gridkeel/solvers/report.hpp"

namespace gridkeel::solvers {

/// CG's scalars. They live on the device, so that iterating needs no word from the host. z is the
/// preconditioned residual, and q = A p. r and p are held times a power of two that brings |r| near 1, so no
/// square overflows or underflows.
template <class T>
struct CgScalars {
  T* x = nullptr;      ///< Here, so that one recorded iteration serves every solve.
  double unscale = 1;  ///< The inverse of that power of two.
  double rr = 0;
  double rz = 0;
  double pq = 0;
  double rr_target = 0;
  double x_step = 0;  ///< The multiple of p that x has yet to gain.
  double beta = 0;
  bool conjugate = true;  ///< Without it, steepest descent: beta = 0.
  Index iterations = 0;
  Index pause_at = 0;
  Status breakdown = Status::converged;  ///< Stays so unless a step could not be taken.
  bool stepped = false;                  ///< Whether this iteration changed r.
  int proceed = 1;
};

/// The passes of an iteration. None changes x, r or p once `proceed` is 0.
template <class T>
struct CgKernels {
  /// r.r after iteration i goes to log[i % log_size].
  static constexpr Index log_size = 4096;

  CgScalars<T>* scalars;
  double* log;
  Span<T> r, p, q;
  /// z = diagonal r, or r if this is empty. Any other preconditioner sets `z_in_q`, and leaves z there.
  Span<const RealOf<T>> diagonal;
  bool z_in_q;

  /// r /= unscale.
  void rescale_residual(const Device& device) const;
  /// p = z.
  void start_direction(const Device& device) const;
  /// For an operator that does not give p.q itself.
  void measure_curvature(const Device& device) const;
  /// r -= alpha q, where alpha = r.z / p.q.
  void step_residual(const Device& device) const;
  /// With `z_in_q` only.
  void measure_preconditioned(const Device& device) const;
  /// x += alpha p, then p = z + beta p, where beta = r.z / (r.z before the step).
  void step_solution_and_turn(const Device& device) const;
};

}  // namespace gridkeel::solvers

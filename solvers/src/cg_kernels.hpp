#pragma once

#include "gridkeel/core/complex.hpp"
#include "gridkeel/core/device.hpp"
#include "gridkeel/solvers/report.hpp"

namespace gridkeel::solvers {

/// CG's scalars. They live on the device, so that iterating needs no word from the host.
/// r and p are held times a power of two that brings |r| near 1, so no square overflows or underflows.
struct CgScalars {
  double unscale = 1;  ///< The inverse of that power of two.
  double rr = 0;       ///< r.r
  double rr_target = 0;
  double alpha = 0;
  double beta = 0;
  Index iterations = 0;
  Index iteration_limit = 0;
  Status breakdown = Status::converged;  ///< Stays so unless a step could not be taken.
  int proceed = 1;
};

template <class T>
struct CgKernels {
  CgScalars* scalars;
  Span<T> x, r, p, q;

  /// p = r = r / unscale.
  void start(const Device& device) const;
  /// Given q = A p, steps x and r, and turns p into the next direction. Nothing once `proceed` is 0.
  void step(const Device& device) const;
};

}  // namespace gridkeel::solvers

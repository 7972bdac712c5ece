#pragma once

#include "gridkeel/core/complex.hpp"
#include "gridkeel/core/span.hpp"

namespace gridkeel::detail {

/// What gridkeel's own operators can offer a solver beyond LinearOperator. A solver asks by dynamic_cast.
template <class T>
class SolverHooks {
 public:
  virtual ~SolverHooks() = default;

  /// Enqueues y = A x and *energy = Re(x^H y) as one pass, or returns false and does nothing.
  virtual bool apply_with_energy(Span<const T> /*x*/, Span<T> /*y*/, double* /*energy*/) const {
    return false;
  }
  /// The entries of an operator that is a real diagonal; else empty.
  virtual Span<const RealOf<T>> as_diagonal() const { return {}; }
  /// Throws InvalidArgument if a square operator is not Hermitian. It may overwrite the three vectors.
  virtual void require_hermitian(Span<T> /*spare_u*/, Span<T> /*spare_v*/, Span<T> /*spare_product*/) const {}
};

}  // namespace gridkeel::detail

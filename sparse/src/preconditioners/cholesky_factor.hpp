#pragma once

#include <memory>

#include "gridkeel/sparse/arrays.hpp"

namespace gridkeel::sparse {

/// The back end of IncompleteCholesky. It borrows a lower triangle, each row of which ends at the diagonal.
template <class T>
class CholeskyFactor {
 public:
  virtual ~CholeskyFactor() = default;
  /// Replaces the triangle's values by those of L. False, or a diagonal that is not positive, says that a
  /// pivot was not.
  virtual bool factorize() = 0;
  /// Called once, when L is final.
  virtual void prepare_solves() {}
  /// z = (L L^H)^-1 r.
  virtual void solve(Span<const T> r, Span<T> z) = 0;
};

template <class T>
using CholeskyFactorPointer = std::unique_ptr<CholeskyFactor<T>>;

template <class T>
CholeskyFactorPointer<T> make_cpu_factor(const Device& device, CsrArrays<T>& triangle);
template <class T>
CholeskyFactorPointer<T> make_cusparse_factor(const Device& device, CsrArrays<T>& triangle);

}  // namespace gridkeel::sparse

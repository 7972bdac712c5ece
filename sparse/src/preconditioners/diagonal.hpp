#pragma once

#include "gridkeel/sparse/preconditioners.hpp"

namespace gridkeel::sparse {

[[noreturn]] void refuse_not_positive_definite(const std::string& what, Index row);

/// Throws unless the matrix is square and its diagonal positive and finite.
template <class T>
Buffer<RealOf<T>> inverse_diagonal(const Matrix<T>& a);

/// Gershgorin's bound on the eigenvalues of D^-1 A, where D is the diagonal.
template <class T>
double scaled_eigenvalue_bound(const Device& device, const CsrView<T>& csr, Span<const RealOf<T>> inverse);

}  // namespace gridkeel::sparse

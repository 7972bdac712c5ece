#pragma once

#include "gridkeel/sparse/matrix.hpp"

namespace gridkeel::sparse {

/// Of a square matrix. Entries that are not finite are passed over.
template <class T>
Asymmetry largest_asymmetry(const Device& device, const CsrArrays<T>& csr);

/// Compares u^H A v with (A u)^H v for random u and v, which takes two products and no memory but the three
/// vectors. False says that the matrix deserves a closer look.
template <class T>
bool seems_hermitian(const LinearOperator<T>& a, Span<T> u, Span<T> v, Span<T> product);

}  // namespace gridkeel::sparse

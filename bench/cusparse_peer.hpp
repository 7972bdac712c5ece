#pragma once

// cuSPARSE and cuBLAS as a user would call them, to be timed beside gridkeel.

#include <functional>
#include <string>

#include "gridkeel/sparse/arrays.hpp"

namespace gridkeel::bench {

struct PeerProduct {
  /// The format and the algorithm.
  std::string name;
  double ms = 0;
  /// Enqueues y = A x. It borrows the matrix and the vectors.
  std::function<void()> run;
};

/// Every format and algorithm that suits the matrix, preprocessed and timed, the fastest first. Several
/// vectors go through SpMV one by one, and through SpMM together.
template <class T>
std::vector<PeerProduct> cusparse_products(const Device& device, const sparse::CsrView<T>& csr,
                                           Span<const T> x, Span<T> y);

/// A function that takes so many CG steps from x = 0, with the fastest of those products and cuBLAS.
std::function<void(Index)> composed_cg(const Device& device, const sparse::CsrView<double>& csr,
                                       Span<const double> b, Span<double> x);

/// The time of one of several products in a row, so that the first one's launch does not count.
double product_ms(const Device& device, const std::function<void()>& product);

}  // namespace gridkeel::bench

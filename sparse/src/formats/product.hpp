#pragma once

#include "gridkeel/core/complex.hpp"
#include "gridkeel/core/span.hpp"

namespace gridkeel::sparse {

/// y = alpha A x + beta y, for `count` vectors end to end.
template <class T>
struct Product {
  T alpha;
  Span<const T> x;
  T beta;
  Span<T> y;
  Index count = 1;

  /// The product for `how_many` of the vectors.
  Product part(Index first, Index how_many = 1) const {
    const Index columns = x.size() / count;
    const Index rows = y.size() / count;
    return {alpha, x.subspan(first * columns, how_many * columns), beta,
            y.subspan(first * rows, how_many * rows), how_many};
  }

  /// Takes an element of A x. With beta = 0, y may hold NaN and is not read.
  GK_HD void store(Index i, T sum) const { y[i] = beta == T(0) ? alpha * sum : alpha * sum + beta * y[i]; }
};

}  // namespace gridkeel::sparse

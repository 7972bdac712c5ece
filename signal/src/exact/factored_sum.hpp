#pragma once

// The exact adjoint as a matrix product. The exponential factors by axis, so with a row for each (array, z,
// y)
//
//   image[row, x] = sum over m of a[m, row] e[m, x],    a = sample * e_z * e_y.
//
// Measured from the middle of a row, e at -x is the conjugate of e at +x. So the sums P of Re(a) e and R of
// Im(a) e over half a row give all of it: P + i R on the right and conj(P) + i conj(R) on the left. That is
// two multiply-adds a term, where the classic kernel (Stone et al. 2008) needs a sine and a cosine.

#include "gridkeel/core/complex.hpp"
#include "gridkeel/core/device.hpp"
#include "gridkeel/core/grid_shape.hpp"

namespace gridkeel::signal {

/// The factors for a run of samples, and the images that their terms are added to.
struct FactoredSum {
  static constexpr int column_multiple = 8;

  GridShape shape;
  Index planes;   ///< Arrays times z.
  Index columns;  ///< Half a row, rounded up to `column_multiple`.
  Index samples;
  Span<Complex<float>>
      table;  ///< For each sample: e for each column, e_y for each y, sample * e_z for each plane.
  Span<Complex<float>> images;

  GK_HD Index pitch() const { return columns + shape.y() + planes; }
  GK_HD Index rows() const { return planes * shape.y(); }
  GK_HD Index y_entry(Index row) const { return columns + row % shape.y(); }
  GK_HD Index plane_entry(Index row) const { return columns + shape.y() + row / shape.y(); }

  GK_HD void add_to_image(Index row, Index column, Complex<float> p, Complex<float> r) const {
    const Index right = shape.x() / 2 + column;
    const Index left = shape.x() - 1 - right;
    if (right >= shape.x()) return;
    images[row * shape.x() + right] += Complex<float>(p.re - r.im, r.re + p.im);
    if (left != right) images[row * shape.x() + left] += Complex<float>(p.re + r.im, r.re - p.im);
  }
};

void add_factored_sum_on_cpu(const Device& device, const FactoredSum& sum);
void add_factored_sum_on_gpu(const Device& device, const FactoredSum& sum);

}  // namespace gridkeel::signal

#pragma once

#include "gridkeel/core/buffer.hpp"
#include "nufft/design.hpp"

namespace gridkeel::signal {

/// Moves images to and from the periodic fine grid, where an image's centre is cell 0, dividing each voxel by
/// the window's transform. Both directions take any number of arrays.
template <class T>
class Deapodization {
 public:
  Deapodization(const Device& device, const GridShape& image, const NufftDesign& design);

  /// Writes every cell of `grids`.
  void pad(Span<const Complex<T>> images, Span<Complex<T>> grids) const;
  void crop(Span<const Complex<T>> grids, Span<Complex<T>> images) const;

 private:
  Device device_;
  GridShape image_, grid_;
  Buffer<T> factors_;  ///< Along x, then y, then z.
};

}  // namespace gridkeel::signal

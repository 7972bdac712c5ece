#pragma once

#include <memory>

#include "gridkeel/core/complex.hpp"
#include "gridkeel/core/device.hpp"
#include "gridkeel/core/grid_shape.hpp"

namespace gridkeel {

struct FftOptions {
  /// Several arrays lie as [z, y, x, array] instead of [array, z, y, x].
  bool interleaved = false;
};

namespace detail {
template <class T>
class FftEngine;
}

/// Complex Fourier transforms of one shape, in place, in float or double: cuFFT on a GPU, FFTW on the CPU.
/// `data` holds any whole number of arrays. The first call with each number plans and allocates.
template <class T>
class Fft {
 public:
  Fft(const Device& device, const GridShape& shape, const FftOptions& options = {});
  Fft(Fft&&) noexcept;
  Fft& operator=(Fft&&) noexcept;
  ~Fft();

  /// X[k] = sum of x[n] exp(-2 pi i k.n / N).
  void forward(Span<Complex<T>> data) const;
  /// The same with exp(+...). Unscaled: after forward() it gives the input times the number of cells.
  void backward(Span<Complex<T>> data) const;

  /// The device memory that planning for `count` arrays would take. It varies widely with the shape.
  Index scratch_bytes(Index count) const;

 private:
  void transform(Span<Complex<T>> data, int sign) const;

  Device device_;
  GridShape shape_;
  std::unique_ptr<detail::FftEngine<T>> engine_;
};

/// The smallest length of at least `length` that transforms quickly.
Index next_fast_length(Index length);

}  // namespace gridkeel

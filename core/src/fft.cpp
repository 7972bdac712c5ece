#include "gridkeel/core/fft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "fft_engine.hpp"
#include "gridkeel/core/detail/checks.hpp"
#include "gridkeel/core/error.hpp"

namespace gridkeel {
namespace {

template <class T>
std::unique_ptr<detail::FftEngine<T>> make_engine([[maybe_unused]] const Device& device,
                                                  const GridShape& shape, [[maybe_unused]] bool interleaved) {
  if (shape.rank() == 0) throw InvalidArgument("Fft: the shape has no axes");
#if GRIDKEEL_HAS_CUDA
  if (device.backend() == Backend::cuda) return detail::make_cufft_engine<T>(device, shape, interleaved);
#endif
#if GRIDKEEL_HAS_FFTW
  return detail::make_fftw_engine<T>(device, shape, interleaved);
#else
  throw Unavailable("this build has no Fourier transforms on the CPU; rebuild it with -DGRIDKEEL_FFTW=ON");
#endif
}

}  // namespace

template <class T>
Fft<T>::Fft(const Device& device, const GridShape& shape, const FftOptions& options)
    : device_(device), shape_(shape), engine_(make_engine<T>(device, shape, options.interleaved)) {}

template <class T>
Fft<T>::Fft(Fft&&) noexcept = default;
template <class T>
Fft<T>& Fft<T>::operator=(Fft&&) noexcept = default;
template <class T>
Fft<T>::~Fft() = default;

template <class T>
void Fft<T>::forward(Span<Complex<T>> data) const {
  transform(data, -1);
}

template <class T>
void Fft<T>::backward(Span<Complex<T>> data) const {
  transform(data, +1);
}

template <class T>
Index Fft<T>::scratch_bytes(Index count) const {
  return count > 0 && shape_.count() > 1 ? engine_->scratch_bytes(count) : 0;
}

template <class T>
void Fft<T>::transform(Span<Complex<T>> data, int sign) const {
  detail::check_span(device_, data, "Fft: the data");
  const Index count = detail::count_arrays(data.size(), shape_.count(), "Fft: the data");
  if (count > 0 && shape_.count() > 1) engine_->transform(data.data(), count, sign);
}

template class Fft<float>;
template class Fft<double>;

Index next_fast_length(Index length) {
  constexpr Index longest = Index{1} << 56;
  if (length > longest) throw InvalidArgument(fmt::format("the transform length {} is above 2^56", length));
  // The smallest 2^a 3^b 5^c that is long enough.
  Index best = std::numeric_limits<Index>::max();
  for (Index fives = 1; fives < 5 * std::max<Index>(length, 1); fives *= 5) {
    for (Index odd = fives; odd < 5 * std::max<Index>(length, 1); odd *= 3) {
      Index candidate = odd;
      while (candidate < length) candidate *= 2;
      best = std::min(best, candidate);
    }
  }
  return best;
}

}  // namespace gridkeel

#include "gridkeel/core/launch.cuh"
#include "gridkeel/core/random.hpp"
#include "random_values.hpp"

namespace gridkeel::bench {
namespace {

struct FillNormal {
  std::uint64_t seed;
  Span<Complex<float>> values;
  GK_HD void operator()(Index i) const { values[i] = Complex<float>(normal_pair(philox(seed, i))); }
};

template <class T>
struct FillReal {
  std::uint64_t seed;
  Span<T> values;
  GK_HD void operator()(Index i) const { values[i] = static_cast<T>(normal_pair(philox(seed, i)).re); }
};

}  // namespace

template <class T>
Buffer<T> random_reals(const Device& device, Index count, std::uint64_t seed) {
  Buffer<T> values(device, count);
  for_each(device, count, FillReal<T>{seed, values});
  return values;
}

template Buffer<float> random_reals(const Device&, Index, std::uint64_t);
template Buffer<double> random_reals(const Device&, Index, std::uint64_t);

Buffer<Complex<float>> random_values(const Device& device, Index count, std::uint64_t seed) {
  Buffer<Complex<float>> values(device, count);
  for_each(device, count, FillNormal{seed, values});
  return values;
}

}  // namespace gridkeel::bench

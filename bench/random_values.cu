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

}  // namespace

Buffer<Complex<float>> random_values(const Device& device, Index count, std::uint64_t seed) {
  Buffer<Complex<float>> values(device, count);
  for_each(device, count, FillNormal{seed, values});
  return values;
}

}  // namespace gridkeel::bench

#include <curand_kernel.h>

#include "core/kernels.hpp"
#include "gridkeel/core/detail/execution.hpp"

namespace gridkeel::testing {
namespace {

__global__ void draw_with_curand(std::uint64_t seed, std::uint64_t first_item, std::uint64_t step,
                                 Span<RandomBits> bits) {
  curandStatePhilox4_32_10_t state;
  curand_init(seed, first_item + blockIdx.x, 4 * step, &state);
  const uint4 words = curand4(&state);
  bits[blockIdx.x] = {{words.x, words.y, words.z, words.w}};
}

}  // namespace

void draw_bits_with_curand(const Device& device, std::uint64_t seed, std::uint64_t first_item,
                           std::uint64_t step, Span<RandomBits> bits) {
  const detail::DeviceScope scope(device);
  draw_with_curand<<<static_cast<unsigned>(bits.size()), 1, 0, device.stream()>>>(seed, first_item, step,
                                                                                  bits);
  detail::check_launch();
}

}  // namespace gridkeel::testing

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/detail/cuda.cuh"
#include "gridkeel/core/detail/execution.hpp"
#include "sort_backends.hpp"

namespace gridkeel::detail {
namespace {

/// CUB's convention: a first call with null memory gives the size of the scratch that the second needs.
template <class Call>
void run_with_scratch(const Device& device, const char* doing, const Call& call) {
  const DeviceScope scope(device);
  std::size_t bytes = 0;
  check_cuda(call(nullptr, bytes), doing);
  Buffer<std::byte> scratch(device, static_cast<Index>(bytes) + 1);
  check_cuda(call(scratch.data(), bytes), doing);
}

}  // namespace

void sort_pairs_on_gpu(const Device& device, Span<std::uint32_t> keys, Span<std::uint32_t> values, int bits) {
  Buffer<std::uint32_t> spare_keys(device, keys.size());
  Buffer<std::uint32_t> spare_values(device, keys.size());
  cub::DoubleBuffer<std::uint32_t> both_keys(keys.data(), spare_keys.data());
  cub::DoubleBuffer<std::uint32_t> both_values(values.data(), spare_values.data());
  run_with_scratch(device, "sorting", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_values, keys.size(), 0, bits,
                                           device.stream());
  });
  if (both_keys.Current() != keys.data()) copy(device, spare_keys, keys);
  if (both_values.Current() != values.data()) copy(device, spare_values, values);
}

void exclusive_scan_on_gpu(const Device& device, Span<const Index> values, Span<Index> sums) {
  run_with_scratch(device, "scanning", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values.data(), sums.data(), values.size(),
                                         device.stream());
  });
}

}  // namespace gridkeel::detail

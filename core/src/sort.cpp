#include "gridkeel/core/sort.hpp"

#include <fmt/core.h>

#include "gridkeel/core/detail/checks.hpp"
#include "gridkeel/core/error.hpp"
#include "sort_backends.hpp"

namespace gridkeel {

void sort_pairs(const Device& device, Span<std::uint32_t> keys, Span<std::uint32_t> values,
                const SortOptions& options) {
  constexpr int all_bits = 32;
  detail::check_span(device, keys, "sort_pairs: keys");
  detail::check_span(device, values, keys.size(), "sort_pairs: values");
  detail::check_disjoint(keys, values, "sort_pairs: keys and values");
  if (options.key_bits < 0 || options.key_bits > all_bits) {
    throw InvalidArgument(fmt::format("sort_pairs: key_bits is {}, outside 0 to 32", options.key_bits));
  }
  if (keys.size() < 2) return;
  const int bits = options.key_bits == 0 ? all_bits : options.key_bits;
#if GRIDKEEL_HAS_CUDA
  if (device.backend() == Backend::cuda) return detail::sort_pairs_on_gpu(device, keys, values, bits);
#endif
  detail::sort_pairs_on_cpu(device, keys, values, bits);
}

void exclusive_scan(const Device& device, Span<const Index> values, Span<Index> sums) {
  detail::check_span(device, values, "exclusive_scan: values");
  detail::check_span(device, sums, values.size(), "exclusive_scan: sums");
  if (values.data() != sums.data()) detail::check_disjoint(values, sums, "exclusive_scan: values and sums");
  if (values.empty()) return;
#if GRIDKEEL_HAS_CUDA
  if (device.backend() == Backend::cuda) return detail::exclusive_scan_on_gpu(device, values, sums);
#endif
  detail::exclusive_scan_on_cpu(device, values, sums);
}

}  // namespace gridkeel

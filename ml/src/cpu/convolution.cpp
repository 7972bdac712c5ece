// On a CPU the matrix of windows is written out, a band of pixels at a time, for the tiled product.

#include "windows/convolution.hpp"

#include <algorithm>
#include <cstring>

#include "gridkeel/core/detail/execution.hpp"

namespace gridkeel::ml {
namespace {

/// Calls body(first pixel, count, the band as [group, pixel, column]).
template <class Body>
void for_each_band(const Device& device, const Convolution& sizes, const void* x, const Body& body) {
  constexpr Index band_bytes = Index{8} << 20, least_pixels = 256;
  const Index run_bytes = Index{sizes.channels} * bytes_of(sizes.type), row_bytes = sizes.taps() * run_bytes;
  const Index band =
      std::min(sizes.pixels(), std::max(band_bytes / (sizes.groups * row_bytes), least_pixels));
  Buffer<std::byte> memory(device, sizes.groups * band * row_bytes);
  std::vector<Convolution::Position> columns(sizes.taps());
  for (int tap = 0; tap < sizes.taps(); ++tap) columns[tap] = sizes.column(tap, 0);

  for (Index first = 0; first < sizes.pixels(); first += band) {
    const Index count = std::min(band, sizes.pixels() - first);
    detail::for_each_range(
        device, sizes.groups * count, detail::ceil_div(16384, row_bytes), [&](Index begin, Index end) {
          std::byte* to = memory.data() + begin * row_bytes;
          for (Index i = begin; i < end; ++i) {
            const Convolution::Position row = sizes.row(first + i % count, static_cast<int>(i / count));
            for (const Convolution::Position& column : columns) {
              if (sizes.is_in_x(row, column)) {
                std::memcpy(to, element_address(x, sizes.type, row.offset + column.offset), run_bytes);
              } else {
                std::memset(to, 0, run_bytes);
              }
              to += run_bytes;
            }
          }
        });
    body(first, count, Matrices{memory.data(), sizes.type, count * sizes.columns(), sizes.columns(), 1});
  }
}

}  // namespace

void convolve_on_cpu(const Device& device, const ForwardPass& pass) {
  for_each_band(device, pass, pass.x, [&](Index first, Index count, const Matrices& windows) {
    Product product = pass.product();
    product.rows = count;
    product.a = windows;
    product.c = product.c.starting_at(0, first, 0);
    multiply_on_cpu(device, product);
  });
}

WeightSums correlate_on_cpu(const Device& device, const WeightPass& pass) {
  WeightSums sums = WeightSums::packed(device, pass, pass.channels);
  for_each_band(device, pass, pass.x, [&](Index first, Index count, const Matrices& windows) {
    Product product = pass.product(sums);
    product.depth = count;
    product.a = product.a.starting_at(0, 0, first);
    product.b = windows;
    product.beta = first == 0 ? 0 : 1;
    multiply_on_cpu(device, product);
  });
  return sums;
}

}  // namespace gridkeel::ml

#include "cuda/windows/window_map.hpp"

#include <algorithm>

namespace gridkeel::ml::hopper {
namespace {

/// Where the first window starts, counted from the first input, and where the last, counted from the last.
struct Corners {
  int lower, upper;

  explicit Corners(const WindowAxis& axis)
      : lower(axis.start(0)), upper(axis.start(axis.outputs - 1) - (axis.inputs - 1)) {}
};

}  // namespace

bool can_map_windows(const Convolution& convolution) {
  // The axes share 16 bits for each corner, and 16 for the taps' offsets.
  constexpr int most_stride = 8;
  constexpr double most_sample_bytes = 0x1p39;
  const Window& window = convolution.window;
  const int range = 1 << (16 / window.rank);
  const auto fits = [&](const WindowAxis& axis) {
    const Corners corners(axis);
    return axis.stride <= most_stride && axis.reach() < range &&
           std::min(corners.lower, corners.upper) >= -range / 2 &&
           std::max(corners.lower, corners.upper) < range / 2;
  };
  return std::ranges::all_of(window.axes, fits) &&
         2.0 * static_cast<double>(window.inputs.count()) * convolution.groups * convolution.channels <
             most_sample_bytes;
}

CUtensorMap make_window_map(const Device& device, const Convolution& convolution, const void* x,
                            int box_pixels) {
  static const auto encoder =
      reinterpret_cast<decltype(&cuTensorMapEncodeIm2col)>(driver_function("cuTensorMapEncodeIm2col"));
  constexpr int element_bytes = 2;
  const int rank = convolution.window.rank;
  // The driver counts axes from the fastest: the channels, the plane's, then the batch.
  cuuint64_t extents[plane_axes + 2] = {static_cast<cuuint64_t>(convolution.groups) * convolution.channels};
  cuuint64_t strides[plane_axes + 1] = {extents[0] * element_bytes};
  cuuint32_t steps[plane_axes + 2] = {1, 1, 1, 1, 1};
  int lower[plane_axes] = {}, upper[plane_axes] = {};
  for (int i = 0; i < rank; ++i) {
    const WindowAxis& axis = convolution.window.axes[plane_axes - 1 - i];
    extents[i + 1] = axis.inputs;
    strides[i + 1] = strides[i] * axis.inputs;
    steps[i + 1] = axis.stride;
    lower[i] = Corners(axis).lower;
    upper[i] = Corners(axis).upper;
  }
  extents[rank + 1] = convolution.batch;

  CUtensorMap map{};
  encode_map(device, [&] {
    return encoder(&map, CU_TENSOR_MAP_DATA_TYPE_UINT16, rank + 2, const_cast<void*>(x), extents, strides,
                   lower, upper, row_bytes / element_bytes, box_pixels, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                   CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                   CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  });
  return map;
}

}  // namespace gridkeel::ml::hopper

#pragma once

#include <cuda.h>

#include <functional>

#include "gridkeel/ml/tensor.hpp"

namespace gridkeel::ml::hopper {

/// Whether the device takes Hopper's kernels, and this build has code for sm_90a.
bool is_usable(const Device& device);

/// A tile's rows are this long. The copy engine swizzles their 16-byte parts so that no two share a bank.
constexpr int row_bytes = 128;

/// Boxes are placed by 32-bit numbers, and may start a few tiles beyond the end.
constexpr Index most_extent = (Index{1} << 31) - 1024;

/// How the copy engine (TMA) finds a tensor [batch, head, row, column]. It moves boxes of 128-byte rows,
/// reads zeros outside the tensor, and writes nothing there but the rest of a row's last 16 bytes.
struct TensorMap {
  CUtensorMap map;
  /// 0 where that axis is broadcast, else 1.
  int head_step, batch_step;
};

/// Asked for by name, so that programs start on machines without a driver.
void* driver_function(const char* name);
/// Calls the driver's encoder, and throws if that fails.
void encode_map(const Device& device, const std::function<CUresult()>& encode);

/// Of a tensor with four axes and 8 or 16 bits an element.
bool is_addressable(const ConstTensorView& tensor);
TensorMap make_tensor_map(const Device& device, const ConstTensorView& tensor, int box_rows);

}  // namespace gridkeel::ml::hopper

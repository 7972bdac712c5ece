#include <fmt/format.h>

#include "cuda/hopper/support.hpp"
#include "gridkeel/core/detail/cuda.cuh"
#include "gridkeel/core/detail/execution.hpp"
#include "gridkeel/core/error.hpp"
#include "tensor/scratch.hpp"

namespace gridkeel::ml::hopper {
namespace {

constexpr int axes = 4;

}  // namespace

void* driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  const cudaError_t status =
      cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, nullptr);
#else
  const cudaError_t status = cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, nullptr);
#endif
  detail::check_cuda(status, "looking for the driver's tensor maps");
  if (function == nullptr) throw Unavailable(fmt::format("the NVIDIA driver has no {}", name));
  return function;
}

void encode_map(const Device& device, const std::function<CUresult()>& encode) {
  const detail::DeviceScope scope(device);
  // The driver needs a context, which a thread that has launched nothing yet lacks.
  detail::check_cuda(cudaSetDevice(device.space().ordinal), "selecting the GPU");
  if (const CUresult status = encode(); status != CUDA_SUCCESS)
    throw DeviceError(
        fmt::format("CUDA's driver refused a tensor map, with error {}", static_cast<int>(status)));
}

bool is_addressable(const ConstTensorView& tensor) {
  constexpr Index most_stride = Index{1} << 38;
  for (int axis = 0; axis < axes; ++axis) {
    if (tensor.extent(axis) > most_extent || (tensor.extent(axis) > 1 && tensor.stride(axis) > most_stride))
      return false;
  }
  return has_aligned_rows(tensor) && (tensor.extent(2) <= 1 || tensor.stride(2) >= tensor.extent(3));
}

TensorMap make_tensor_map(const Device& device, const ConstTensorView& tensor, int box_rows) {
  static const auto encoder =
      reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(driver_function("cuTensorMapEncodeTiled"));

  const int width = bytes_of(tensor.type());
  // The driver counts axes from the fastest, and has no stride for that one.
  cuuint64_t extents[axes] = {static_cast<cuuint64_t>(tensor.extent(-1))};
  cuuint64_t strides[axes - 1] = {};
  for (int axis = 1; axis < axes; ++axis) {
    const Index extent = tensor.extent(-1 - axis), stride = tensor.stride(-1 - axis);
    const bool moves = extent > 1 && stride > 0;
    extents[axis] = moves ? extent : 1;
    strides[axis - 1] = width * (moves ? stride : aligned_length(tensor.extent(-1), tensor.type()));
  }
  const cuuint32_t box[axes] = {static_cast<cuuint32_t>(row_bytes / width), static_cast<cuuint32_t>(box_rows),
                                1, 1};
  const cuuint32_t element_steps[axes] = {1, 1, 1, 1};

  TensorMap result{.head_step = extents[2] > 1 ? 1 : 0, .batch_step = extents[3] > 1 ? 1 : 0};
  encode_map(device, [&] {
    return encoder(&result.map, width == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8 : CU_TENSOR_MAP_DATA_TYPE_UINT16,
                   axes, const_cast<void*>(tensor.data()), extents, strides, box, element_steps,
                   CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                   CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  });
  return result;
}

}  // namespace gridkeel::ml::hopper

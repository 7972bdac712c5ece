#include <cuda_runtime.h>

#include "cuda/kernel_image.hpp"

namespace gridkeel::detail {
namespace {

__global__ void do_nothing() {}

}  // namespace

cudaError_t probe_kernel_image() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, do_nothing);
}

}  // namespace gridkeel::detail

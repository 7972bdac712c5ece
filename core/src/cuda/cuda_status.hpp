#pragma once

#include <cuda_runtime_api.h>

namespace gridkeel::detail {

/// Throws OutOfMemory or DeviceError, saying what was `doing`, unless `status` is success.
void check_cuda(cudaError_t status, const char* doing);

}  // namespace gridkeel::detail

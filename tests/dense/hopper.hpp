#pragma once

#if GRIDKEEL_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include "support/devices.hpp"

namespace gridkeel::testing {

/// Asks the driver, and not the library whose choice of kernel is under test.
inline bool is_hopper([[maybe_unused]] const Device& gpu) {
  int major = 0;
#if GRIDKEEL_HAS_CUDA
  REQUIRE(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu.space().ordinal) ==
          cudaSuccess);
#endif
  return major == 9;
}

}  // namespace gridkeel::testing

#pragma once

#include <string>

#include "program.hpp"

namespace gridkeel::jit::detail {

/// Machine code for a GPU of compute capability 90, say; or PTX, for one that NVRTC does not know. It needs
/// no GPU.
std::string compile_for_gpu(const Program& program, int capability);

}  // namespace gridkeel::jit::detail

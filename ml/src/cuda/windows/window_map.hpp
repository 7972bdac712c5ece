#pragma once

// How the copy engine finds a convolution's windows in its packed x, of 16 bits an element.

#include "cuda/hopper/support.hpp"
#include "windows/convolution.hpp"

namespace gridkeel::ml::hopper {

bool can_map_windows(const Convolution& convolution);
CUtensorMap make_window_map(const Device& device, const Convolution& convolution, const void* x,
                            int box_pixels);

}  // namespace gridkeel::ml::hopper

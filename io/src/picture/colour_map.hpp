#pragma once

// Colours for positions from 0 to 1.

#include "png_file.hpp"

namespace gridkeel::io {

/// From dark violet through blue and green to yellow.
Colour sequential_colour(double position);

/// From blue through white, at one half, to red.
Colour diverging_colour(double position);

}  // namespace gridkeel::io

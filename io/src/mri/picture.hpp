#pragma once

#include "gridkeel/signal/mri/scan.hpp"
#include "png_file.hpp"

namespace gridkeel::io {

/// The images' magnitude, for people: a mosaic of frames, each a plane or a volume's three central planes.
GreyPicture draw_magnitude(const mri::Images& images);

}  // namespace gridkeel::io

#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "gridkeel/core/types.hpp"

namespace gridkeel::io {

struct GreyPicture {
  Index width = 0;
  Index height = 0;
  /// [row, column], the top row first.
  std::vector<std::uint8_t> pixels;
};

void write_png(const std::filesystem::path& path, const GreyPicture& picture);

}  // namespace gridkeel::io

#pragma once

#include <array>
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

/// Red, green and blue.
using Colour = std::array<std::uint8_t, 3>;

struct ColourPicture {
  Index width = 0;
  Index height = 0;
  /// [row, column], the top row first.
  std::vector<Colour> pixels;
};

void write_png(const std::filesystem::path& path, const GreyPicture& picture);
void write_png(const std::filesystem::path& path, const ColourPicture& picture);

}  // namespace gridkeel::io

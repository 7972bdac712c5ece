#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "gridkeel/io/output.hpp"

namespace gridkeel::io {

/// A text file, plain or gzipped, in UTF-8 and without a BOM. Refuses one that is empty or binary.
std::string read_text(const std::filesystem::path& path);

/// Writes `text` as it is.
void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace gridkeel::io

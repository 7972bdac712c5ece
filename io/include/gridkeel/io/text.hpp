#pragma once

#include <filesystem>
#include <string_view>

#include "gridkeel/io/output.hpp"

namespace gridkeel::io {

/// Writes `text` as it is.
void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace gridkeel::io

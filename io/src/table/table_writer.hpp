#pragma once

#include <filesystem>

#include "gridkeel/io/array.hpp"

namespace gridkeel::io {

/// For an array of one or two axes. One axis makes a column.
void write_table(const std::filesystem::path& path, const Array& array, char separator);

}  // namespace gridkeel::io

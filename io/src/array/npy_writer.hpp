#pragma once

#include <filesystem>

#include "gridkeel/io/array.hpp"

namespace gridkeel::io {

/// As float64 or complex128, in C order.
void write_npy(const std::filesystem::path& path, const Array& array);

}  // namespace gridkeel::io

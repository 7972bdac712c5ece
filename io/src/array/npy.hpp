#pragma once

#include <memory>

#include "array/stored_array.hpp"
#include "input_file.hpp"

namespace gridkeel::io {

/// Whether the file is a NumPy array, plain or gzipped.
bool is_npy(const InputFile& file);

/// Floats, integers and complex numbers, in either byte order and in C or Fortran order.
StoredArray open_npy(const std::shared_ptr<const InputFile>& file, bool may_map);

}  // namespace gridkeel::io

#pragma once

#include <string_view>

namespace gridkeel::io {

bool is_tar(std::string_view bytes);

/// The content of NAME/NAME.mtx, where the SuiteSparse collection keeps the matrix, or of the only .mtx file.
std::string_view matrix_in_tar(std::string_view archive);

}  // namespace gridkeel::io

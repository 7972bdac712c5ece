#pragma once

#include <string_view>

#include "gridkeel/io/array.hpp"

namespace gridkeel::io {

/// A table in which every cell is a number. One complex cell makes it complex.
Array parse_table(std::string_view text);

}  // namespace gridkeel::io

#pragma once

#include <string_view>

#include "gridkeel/io/matrix.hpp"

namespace gridkeel::io {

GraphFile parse_edge_list(std::string_view text);

}  // namespace gridkeel::io

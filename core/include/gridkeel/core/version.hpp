#pragma once

#include <string_view>

namespace gridkeel {

/// The release of the libraries in use, as "major.minor.patch".
std::string_view version();

}  // namespace gridkeel

#include "gridkeel/core/version.hpp"

namespace gridkeel {

std::string_view version() { return GRIDKEEL_VERSION; }

}  // namespace gridkeel

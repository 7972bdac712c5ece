#pragma once

#include <string>
#include <string_view>

#include "gridkeel/core/host_array.hpp"

namespace gridkeel::io {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

/// Every member, one after the other. Refuses data that is cut off, damaged or too large for memory.
HostArray<char> gunzip(std::string_view packed);

/// One member, of less than 4 GiB.
std::string gzip(std::string_view bytes);

}  // namespace gridkeel::io

#pragma once

#include <cstdint>

#include "gridkeel/io/matrix.hpp"

namespace gridkeel::io {

/// Numbers the vertices from 0, in the order of their ids. `ends` has each edge's source, then its target,
/// and is not empty.
GraphFile number_vertices(const HostArray<std::int64_t>& ends);

}  // namespace gridkeel::io

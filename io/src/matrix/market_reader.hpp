#pragma once

#include <string_view>

#include "gridkeel/io/array.hpp"
#include "gridkeel/sparse/triplets.hpp"

namespace gridkeel::io {

/// The zeros of the array format are left out.
sparse::Triplets parse_sparse_market(std::string_view text);

/// The coordinate format is filled up with zeros.
Array parse_dense_market(std::string_view text);

}  // namespace gridkeel::io

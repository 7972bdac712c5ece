#pragma once

#include "array/stored_array.hpp"
#include "hdf5/node.hpp"

namespace gridkeel::io::hdf5 {

/// Refuses a shape that the bytes stored in the file cannot fill.
Shape checked_shape(const Node& dataset);

/// The size of the file that holds a node.
Index file_bytes(const Node& node);

/// Refuses with the cause of a failed H5Dread().
[[noreturn]] void refuse_failed_read(const Node& dataset);

/// A dataset of integers, floats, or compounds of a real and an imaginary part.
StoredArray open_array(const Node& dataset, bool may_map);

}  // namespace gridkeel::io::hdf5

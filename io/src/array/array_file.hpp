#pragma once

#include <string>

#include "array/stored_array.hpp"

namespace gridkeel::io {

/// Opens "file.npy", "file.npy.gz", "file.h5:/dataset" or "file.h5", telling the format by content. An HDF5
/// file alone gives `usual_dataset` if it has that, or else its only dataset. An hdf5::Session must outlive
/// the result.
StoredArray open_array(const std::string& location, const std::string& usual_dataset, bool may_map);

}  // namespace gridkeel::io

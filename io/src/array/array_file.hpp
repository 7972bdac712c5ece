#pragma once

#include <filesystem>
#include <string>

#include "array/stored_array.hpp"
#include "hdf5/node.hpp"

namespace gridkeel::io {

struct Location {
  std::filesystem::path path;
  /// Empty if none is named.
  std::string dataset;
};

/// Splits "file.h5:/dataset". A file's own name may hold a colon.
Location split_location(const std::string& location);

/// The root of an HDF5 file whose arrays are in C order.
hdf5::Node open_array_file(const InputFile& file);

/// The one that is named; if none is, the usual one, or else the only one.
hdf5::Node choose_dataset(const hdf5::Node& root, const std::string& named, const std::string& usual);

/// Opens "file.npy", "file.npy.gz", "file.h5:/dataset" or "file.h5", telling the format by content. An HDF5
/// file alone gives `usual_dataset` if it has that, or else its only dataset. An hdf5::Session must outlive
/// the result.
StoredArray open_array(const std::string& location, const std::string& usual_dataset, bool may_map);

}  // namespace gridkeel::io

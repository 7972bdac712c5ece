#pragma once

// The layouts that read_scan() knows. Each has a test for its content and a reader, and a line in the table
// in read_scan.cpp.

#include <optional>

#include "array/stored_array.hpp"
#include "gridkeel/io/mri.hpp"
#include "hdf5/node.hpp"

namespace gridkeel::io {

struct ScanSource {
  hdf5::Node root;
  const ReadScanOptions& options;
  /// The arrays that the options name.
  std::optional<StoredArray> trajectory;
  std::optional<StoredArray> maps;
};

bool is_gridkeel_scan(const hdf5::Node& root);
void read_gridkeel_scan(const ScanSource& source, ScanFile& file);

bool is_ismrmrd_scan(const hdf5::Node& root);
void read_ismrmrd_scan(const ScanSource& source, ScanFile& file);

bool is_challenge_scan(const hdf5::Node& root);
void read_challenge_scan(const ScanSource& source, ScanFile& file);

}  // namespace gridkeel::io

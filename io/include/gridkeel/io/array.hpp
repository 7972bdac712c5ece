#pragma once

// Arrays of numbers in NumPy, HDF5, Matrix Market and text files. docs/files.md has the formats.

#include <filesystem>
#include <string>
#include <vector>

#include "gridkeel/core/host_array.hpp"
#include "gridkeel/io/output.hpp"

namespace gridkeel::io {

struct Array {
  /// The last axis is the fastest. A table is [rows, columns].
  std::vector<Index> shape;
  /// A complex number is its real part, then its imaginary part.
  HostArray<double> values;
  bool is_complex = false;
  /// A table's header; else empty.
  std::vector<std::string> column_names;
};

/// `location` is a file, or "file.h5:/dataset". The format is told by content.
Array read_array(const std::string& location);

/// Whether the extension is one that write_array() knows.
bool can_write_array(const std::filesystem::path& path);

/// .npy, .h5 or .hdf5; for one or two axes also .csv, .tsv, .txt and .mtx. read_array() gives the same bits.
void write_array(const std::filesystem::path& path, const Array& array, const Provenance& provenance = {});

}  // namespace gridkeel::io

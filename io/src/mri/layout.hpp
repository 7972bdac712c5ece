#pragma once

// What gridkeel's scan files and result files have in common.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "array/stored_array.hpp"
#include "gridkeel/signal/mri/scan.hpp"

namespace gridkeel::io {

namespace hdf5 {
class Node;
class Writer;
}  // namespace hdf5

constexpr Index layout_version = 1;

/// Refuses a file from a later release.
void check_layout_version(const hdf5::Node& root);

/// The matrix of these sizes, x first. Refuses, naming `what`, any but two or three whole sizes within the
/// limits.
GridShape checked_matrix(const std::vector<double>& sizes, std::string_view what);
GridShape checked_matrix(const GridShape& matrix, std::string_view what);

/// The matrix that the last `rank` axes of an array span.
GridShape trailing_matrix(const StoredArray& array, int rank);

/// Drops a z axis of one voxel.
GridShape flattened(const GridShape& matrix);

/// [(z,) y, x].
Shape array_shape(const GridShape& matrix);

std::optional<GridShape> read_matrix(const hdf5::Node& root, const std::string& attribute);
void write_matrix(hdf5::Writer& writer, const char* attribute, const GridShape& matrix);

mri::Geometry read_geometry(const hdf5::Node& root);
void write_geometry(hdf5::Writer& writer, const mri::Geometry& geometry);

}  // namespace gridkeel::io

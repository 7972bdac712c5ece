#pragma once

// MRI scans and images in files. docs/mri-files.md describes the layouts.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gridkeel/io/output.hpp"
#include "gridkeel/signal/mri/scan.hpp"

namespace gridkeel::io {

enum class TrajectoryUnits : std::uint8_t {
  automatic,   ///< Decided from the trajectory's range and the matrix.
  cycles,      ///< Cycles per field of view: -N/2 to N/2.
  normalized,  ///< -0.5 to 0.5.
  radians,     ///< -pi to pi.
};

struct ReadScanOptions {
  /// Replaces the matrix that the file states or implies.
  std::optional<GridShape> matrix;
  TrajectoryUnits trajectory_units = TrajectoryUnits::automatic;
  /// An array that replaces the file's trajectory or maps: "file.npy", "file.h5" or "file.h5:/dataset".
  std::string trajectory;
  std::string maps;
  /// Maps large arrays into memory instead of copying them. The file must not shrink while the scan is in
  /// use.
  bool memory_map = false;
};

struct ScanFile {
  /// Has passed mri::validate().
  mri::Scan scan;
  /// "gridkeel", "ISMRMRD" or "ISMRM challenge".
  std::string format;
  /// What was found and decided, and what may be wrong: a line each, for people.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

/// Tells the layout by content. Throws InvalidArgument, naming the file, the place and the cause.
ScanFile read_scan(const std::filesystem::path& path, const ReadScanOptions& options = {});

struct WriteScanOptions {
  Provenance provenance;
  /// What a simulated scan was made from: real [z, y, x], stored as /true_image.
  HostArray<float> true_image;
};

/// Writes gridkeel's own layout.
void write_scan(const std::filesystem::path& path, const mri::Scan& scan,
                const WriteScanOptions& options = {});

/// Whether write_images() knows the path's extension.
bool can_write_images(const std::filesystem::path& path);

/// The extension picks the format: .h5 or .hdf5 for the complex values, .png for a picture of their
/// magnitude.
void write_images(const std::filesystem::path& path, const mri::Images& images,
                  const Provenance& provenance = {});

/// Reads an HDF5 file that write_images() wrote.
mri::Images read_images(const std::filesystem::path& path);

}  // namespace gridkeel::io

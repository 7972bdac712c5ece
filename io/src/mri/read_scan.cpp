#include <algorithm>
#include <array>

#include "array/array_file.hpp"
#include "gridkeel/io/mri.hpp"
#include "messages.hpp"
#include "mri/layout.hpp"
#include "mri/other_formats.hpp"
#include "mri/readers.hpp"

namespace gridkeel::io {
namespace {

struct Layout {
  const char* name;
  bool (*matches)(const hdf5::Node& root);
  void (*read)(const ScanSource& source, ScanFile& file);
};

constexpr std::array layouts{
    Layout{"gridkeel", is_gridkeel_scan, read_gridkeel_scan},
    Layout{"ISMRM challenge", is_challenge_scan, read_challenge_scan},
    Layout{"ISMRMRD", is_ismrmrd_scan, read_ismrmrd_scan},
};

ScanFile read_hdf5(const InputFile& input, const ReadScanOptions& options) {
  const hdf5::Session session;
  ScanSource source{.root = hdf5::open_file(input), .options = options};
  const auto* layout = std::find_if(layouts.begin(), layouts.end(),
                                    [&](const Layout& known) { return known.matches(source.root); });
  if (layout == layouts.end()) refuse_layout(input, source.root);

  ScanFile file{.format = layout->name};
  if (!options.trajectory.empty()) {
    source.trajectory = open_array(options.trajectory, "trajectory", options.memory_map);
    file.notes.push_back("trajectory: from " + source.trajectory->name);
  }
  if (!options.maps.empty()) {
    source.maps = open_array(options.maps, "maps", options.memory_map);
    file.notes.push_back("maps: from " + source.maps->name);
  }
  layout->read(source, file);
  return file;
}

/// A matrix costs a file nothing to claim, and whoever reconstructs the scan must hold its images.
void check_image_memory(const mri::Scan& scan) {
  const double voxels = static_cast<double>(scan.matrix.count()) * static_cast<double>(scan.frames.size());
  check_memory(voxels * sizeof(std::complex<float>),
               fmt::format("{} of {}", counted(std::ssize(scan.frames), "image"), to_string(scan.matrix)));
}

}  // namespace

ScanFile read_scan(const std::filesystem::path& path, const ReadScanOptions& options) {
  return about_file(path, [&] {
    if (options.matrix) checked_matrix(*options.matrix, "the matrix asked for");
    const InputFile input(path);
    refuse_unless_hdf5(input);
    ScanFile file = read_hdf5(input, options);
    check_image_memory(file.scan);
    mri::validate(file.scan);
    return file;
  });
}

}  // namespace gridkeel::io

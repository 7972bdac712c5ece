#pragma once

// The parts of an ISMRMRD file's XML header that place samples and voxels.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "gridkeel/core/grid_shape.hpp"

namespace gridkeel::io::ismrmrd {

/// Along x, y and z; zero where the header is silent.
struct Space {
  std::array<double, 3> matrix{};
  std::array<double, 3> field_of_view{};
};

struct Encoding {
  Space encoded, recon;
  /// The line numbers at the centre of k-space along y and z.
  std::array<std::optional<double>, 2> centre;
  /// In lower case: "cartesian", "epi", "radial", "spiral", ...; empty where the header is silent.
  std::string trajectory;

  /// Whether line numbers place the samples when no trajectory is stored.
  bool is_on_grid() const { return trajectory == "cartesian" || trajectory == "epi" || trajectory.empty(); }
};

/// At least one. `name` is the header's place in the file.
std::vector<Encoding> parse_encodings(const std::string& xml, const std::string& name);

/// With two axes when z is 1 or missing; nothing when x or y is missing.
std::optional<GridShape> encoded_matrix(const Encoding& encoding);

}  // namespace gridkeel::io::ismrmrd

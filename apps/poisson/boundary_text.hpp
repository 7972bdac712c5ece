#pragma once

// The values of --boundary and --spacing: an entry for each of the array's axes, or one for all.

#include <array>
#include <string>
#include <vector>

#include "gridkeel/core/boundary.hpp"

namespace gridkeel::apps {

struct FaceOption {
  Boundary kind = Boundary::dirichlet;
  double constant = 0;
  /// Where its values are, if they are no constant.
  std::string array;
};

/// Low, then high.
using AxisOption = std::array<FaceOption, 2>;

/// "periodic,neumann=2:dirichlet=wall.h5:/top".
std::vector<AxisOption> parse_boundaries(const std::string& text);
/// The text that parses to these.
std::string to_string(const std::vector<AxisOption>& axes);

/// "0.1,0.25".
std::vector<double> parse_spacings(const std::string& text);

/// Any finite number.
double parse_real(const std::string& text);

}  // namespace gridkeel::apps

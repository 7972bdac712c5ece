#pragma once

// Inputs and outputs of the sparse apps.

#include <nlohmann/json.hpp>
#include <string>

#include "gridkeel/reference/types.hpp"
#include "program.hpp"

namespace gridkeel::testing {

/// A Matrix Market file of coordinates. `kind` is such as "real general", and `body` starts with the sizes.
inline std::string matrix_market(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix coordinate " + kind + "\n" + body;
}

/// An array's values, real or complex, with the last axis fastest.
reference::Vector values_in(const std::filesystem::path& file);

/// What is known of each public matrix, by its file's name. Empty, with a skip recorded, without them.
nlohmann::json public_matrices();
std::string public_matrix(const std::string& name);

/// The CPU takes every case, and a GPU, where each start is slow, only `few`.
bool is_tried_on(const Device& device, const std::string& name, const Words& few);

}  // namespace gridkeel::testing

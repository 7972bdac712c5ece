#include "sparse_files.hpp"

#include <algorithm>

#include "gridkeel/io/array.hpp"

namespace gridkeel::testing {

reference::Vector values_in(const std::filesystem::path& file) {
  const io::Array array = io::read_array(file);
  reference::Vector values;
  for (Index i = 0; i < array.values.size(); i += array.is_complex ? 2 : 1) {
    values.emplace_back(array.values[i], array.is_complex ? array.values[i + 1] : 0);
  }
  return values;
}

nlohmann::json public_matrices() {
  const auto path = public_data("matrices/expected.json");
  return path ? nlohmann::json::parse(contents_of(*path)) : nlohmann::json::object();
}

std::string public_matrix(const std::string& name) { return public_data("matrices/" + name).value(); }

bool is_tried_on(const Device& device, const std::string& name, const Words& few) {
  return device.backend() == Backend::cpu || std::find(few.begin(), few.end(), name) != few.end();
}

}  // namespace gridkeel::testing

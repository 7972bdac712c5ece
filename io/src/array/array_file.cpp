#include "array/array_file.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "array/npy.hpp"
#include "hdf5/dataset.hpp"
#include "messages.hpp"

namespace gridkeel::io {

Location split_location(const std::string& location) {
  std::error_code ignored;
  const std::size_t colon = location.rfind(':');
  if (colon == std::string::npos || std::filesystem::exists(location, ignored)) return {location, ""};
  return {location.substr(0, colon), location.substr(colon + 1)};
}

hdf5::Node choose_dataset(const hdf5::Node& root, const std::string& named, const std::string& usual) {
  if (const auto node = root.find(named.empty() ? usual : named)) return *node;
  if (!named.empty()) refuse("there is no dataset {}; the file holds {}", named, root.describe_members());
  std::vector<hdf5::Node> datasets = root.members();
  std::erase_if(datasets, [](const hdf5::Node& node) { return !node.is_dataset(); });
  if (datasets.size() != 1) {
    refuse("there is no /{}, so name the dataset as FILE:/DATASET; the file holds {}", usual,
           root.describe_members());
  }
  return datasets.front();
}

hdf5::Node open_array_file(const InputFile& file) {
  if (file.peek(0, 6) == "MATLAB")
    refuse("is a MATLAB file, whose axes are reversed; save the array as .npy");
  return hdf5::open_file(file);
}

StoredArray open_array(const std::string& location, const std::string& usual_dataset, bool may_map) {
  const Location parts = split_location(location);
  const std::filesystem::path& path = parts.path;
  const std::string& dataset = parts.dataset;
  StoredArray array = about_file(path, [&] {
    const auto file = std::make_shared<const InputFile>(path);
    if (is_npy(*file)) {
      if (!dataset.empty()) refuse("a NumPy file has no dataset {}", dataset);
      return open_npy(file, may_map);
    }
    if (!hdf5::has_signature(*file)) refuse("is neither a NumPy array nor an HDF5 file");
    StoredArray found =
        hdf5::open_array(choose_dataset(open_array_file(*file), dataset, usual_dataset), may_map);
    found.name = path.string() + ":" + found.name;
    return found;
  });
  array.load = [path, load = std::move(array.load)] { return about_file(path, load); };
  return array;
}

}  // namespace gridkeel::io

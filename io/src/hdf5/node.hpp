#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hdf5/library.hpp"
#include "input_file.hpp"

namespace gridkeel::io::hdf5 {

/// A group or a dataset that is being read. It keeps its file open.
class Node {
 public:
  Node(Handle handle, std::string path) : handle_(std::move(handle)), path_(std::move(path)) {}

  hid_t id() const { return handle_; }
  /// "/dataset/xml".
  const std::string& path() const { return path_; }
  bool is_group() const { return H5Iget_type(handle_) == H5I_GROUP; }
  bool is_dataset() const { return H5Iget_type(handle_) == H5I_DATASET; }

  /// A member, which may lie several groups down. A link that leads nowhere is refused.
  std::optional<Node> find(const std::string& name) const;
  bool has(const std::string& name) const;
  /// Those that open, by name.
  std::vector<Node> members() const;
  /// "/a, /b and 7 more".
  std::string describe_members() const;

  /// An attribute's values, or nothing when it is absent.
  std::optional<std::vector<double>> numbers(const std::string& attribute) const;
  std::optional<std::vector<std::string>> texts(const std::string& attribute) const;

  /// The content of a dataset of strings, or of bytes.
  std::string read_text() const;
  /// The strings of a dataset, one by one.
  std::vector<std::string> read_texts() const;

 private:
  std::optional<Handle> open_attribute(const std::string& name) const;
  std::string describe_attribute(const std::string& name) const;
  std::string member_path(const std::string& name) const;

  Handle handle_;
  std::string path_;
};

bool has_signature(const InputFile& file);

/// The root group.
Node open_file(const InputFile& file);

/// Refuses a format_version other than `known`. A file without one passes.
void check_format_version(const Node& root, int known);

}  // namespace gridkeel::io::hdf5

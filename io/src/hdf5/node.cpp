#include "hdf5/node.hpp"

#include <algorithm>
#include <functional>

#include "messages.hpp"

namespace gridkeel::io::hdf5 {
namespace {

/// The number of values in an attribute or a text, which are never large.
Index small_count(hid_t space, hid_t type, const std::string& what) {
  constexpr double max_bytes = 256 << 20;
  const hssize_t count = checked(H5Sget_simple_extent_npoints(space), what);
  if (static_cast<double>(count) * static_cast<double>(std::max(H5Tget_size(type), sizeof(double))) >
      max_bytes) {
    refuse("{} claims {} values of {} bytes", what, count, H5Tget_size(type));
  }
  return count;
}

/// Strings of fixed or variable length. read(type, into) fetches them.
std::vector<std::string> read_strings(hid_t space, hid_t type, const std::string& what,
                                      const std::function<herr_t(hid_t, void*)>& read) {
  const Index count = small_count(space, type, what);
  std::vector<std::string> strings;
  if (count == 0) return strings;
  if (H5Tget_class(type) != H5T_STRING) refuse("{} is not text", what);
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    checked(read(text_type(H5Tget_cset(type)), static_cast<void*>(pointers.data())), what);
    for (char* pointer : pointers) {
      strings.emplace_back(pointer != nullptr ? pointer : "");
      H5free_memory(pointer);
    }
    return strings;
  }
  const std::size_t width = H5Tget_size(type);
  std::string padded(count * width, '\0');
  checked(read(type, padded.data()), what);
  for (Index i = 0; i < count; ++i) {
    const std::string_view field = std::string_view(padded).substr(i * width, width);
    strings.emplace_back(field.substr(0, field.find('\0')));
  }
  return strings;
}

herr_t collect_name(hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

std::string Node::member_path(const std::string& name) const {
  if (name.starts_with('/')) return printable(name);
  return (path_ == "/" ? "/" : path_ + "/") + printable(name);
}

bool Node::has(const std::string& name) const {
  if (!is_group()) return false;
  // HDF5 fails, rather than answers no, when a group on the way is missing.
  const std::size_t slash = name.rfind('/');
  if (slash != std::string::npos && slash > 0) {
    const auto parent = find(name.substr(0, slash));
    if (!parent || !parent->is_group()) return false;
  }
  return checked(H5Lexists(handle_, name.c_str(), H5P_DEFAULT), "the group " + path_) > 0;
}

std::optional<Node> Node::find(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const std::string path = member_path(name);
  return Node(Handle(checked(H5Oopen(handle_, name.c_str(), H5P_DEFAULT), path)), path);
}

std::vector<Node> Node::members() const {
  std::vector<std::string> names;
  checked(H5Literate(handle_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name, &names),
          "the group " + path_);
  std::vector<Node> nodes;
  for (const std::string& name : names) {
    Handle member(H5Oopen(handle_, name.c_str(), H5P_DEFAULT));
    if (member >= 0) nodes.emplace_back(std::move(member), member_path(name));
  }
  return nodes;
}

std::string Node::describe_members() const {
  constexpr std::size_t max_named = 6;
  const std::vector<Node> nodes = members();
  if (nodes.empty()) return "nothing";
  std::string list = nodes.front().path();
  for (std::size_t i = 1; i < std::min(nodes.size(), max_named); ++i) list += ", " + nodes[i].path();
  return nodes.size() > max_named ? fmt::format("{} and {} more", list, nodes.size() - max_named) : list;
}

std::string Node::describe_attribute(const std::string& name) const {
  return "the attribute " + name + (path_ == "/" ? "" : " of " + path_);
}

std::optional<Handle> Node::open_attribute(const std::string& name) const {
  const std::string what = describe_attribute(name);
  if (checked(H5Aexists(handle_, name.c_str()), what) == 0) return std::nullopt;
  return Handle(checked(H5Aopen(handle_, name.c_str(), H5P_DEFAULT), what));
}

std::optional<std::vector<double>> Node::numbers(const std::string& attribute) const {
  const auto found = open_attribute(attribute);
  if (!found) return std::nullopt;
  const std::string what = describe_attribute(attribute);
  const Handle type(checked(H5Aget_type(*found), what));
  const H5T_class_t kind = H5Tget_class(type);
  if (kind != H5T_INTEGER && kind != H5T_FLOAT) refuse("{} does not hold numbers", what);
  std::vector<double> values(small_count(Handle(H5Aget_space(*found)), type, what));
  if (!values.empty()) checked(H5Aread(*found, H5T_NATIVE_DOUBLE, values.data()), what);
  return values;
}

std::optional<std::vector<std::string>> Node::texts(const std::string& attribute) const {
  const auto found = open_attribute(attribute);
  if (!found) return std::nullopt;
  return read_strings(Handle(H5Aget_space(*found)), Handle(H5Aget_type(*found)),
                      describe_attribute(attribute),
                      [&](hid_t type, void* into) { return H5Aread(*found, type, into); });
}

std::string Node::read_text() const {
  if (!is_dataset()) refuse("{} is not a dataset", path_);
  const Handle space(checked(H5Dget_space(handle_), path_));
  const Handle stored_type(checked(H5Dget_type(handle_), path_));
  const auto read = [&](hid_t type, void* into) {
    return H5Dread(handle_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, into);
  };
  std::string text;
  if (H5Tget_class(stored_type) == H5T_INTEGER && H5Tget_size(stored_type) == 1) {
    text.resize(small_count(space, stored_type, path_));
    checked(read(stored_type, text.data()), path_);
  } else {
    for (const std::string& piece : read_strings(space, stored_type, path_, read)) text += piece;
  }
  return text;
}

std::vector<std::string> Node::read_texts() const {
  if (!is_dataset()) refuse("{} is not a dataset", path_);
  return read_strings(
      Handle(checked(H5Dget_space(handle_), path_)), Handle(checked(H5Dget_type(handle_), path_)), path_,
      [&](hid_t type, void* into) { return H5Dread(handle_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, into); });
}

bool has_signature(const InputFile& file) {
  // It stands at the start, or behind a user block of 512, 1024, ... bytes.
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  for (Index offset = 0; offset < file.size(); offset = std::max<Index>(2 * offset, 512)) {
    if (file.peek(offset, signature.size()) == signature) return true;
  }
  return false;
}

Node open_file(const InputFile& file) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_sec2(access);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
  // Read-only and network file systems refuse locks.
  H5Pset_file_locking(access, false, true);
#endif
  const Handle opened(H5Fopen(file.path().c_str(), H5F_ACC_RDONLY, access));
  if (opened < 0) {
    const std::string cause = last_error();
    constexpr Index superblock_bytes = 96;
    if (cause.starts_with("truncated file") || file.size() < superblock_bytes) {
      refuse("the HDF5 file is cut off after {} bytes; copy or download it again", file.size());
    }
    refuse("the HDF5 file is damaged, cut off or still being written ({})", cause);
  }
  return {Handle(checked(H5Gopen2(opened, "/", H5P_DEFAULT), "the root group")), "/"};
}

void check_format_version(const Node& root, int known) {
  const auto version = root.numbers("format_version");
  if (!version) return;
  if (version->size() != 1) refuse("the attribute format_version has {} values, not one", version->size());
  if (version->front() != known) {
    refuse("format_version is {:g}, and this release of gridkeel reads version {}{}", version->front(), known,
           version->front() > known ? "; use a later release" : "");
  }
}

}  // namespace gridkeel::io::hdf5

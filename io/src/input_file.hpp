#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "gridkeel/core/host_array.hpp"

namespace gridkeel::io {

/// A regular file that is open for reading and not empty.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  Index size() const { return size_; }

  /// Up to `count` bytes; fewer where the file ends.
  std::string peek(Index offset, Index count) const;

 private:
  std::filesystem::path path_;
  int descriptor_;
  Index size_ = 0;
};

/// Where an array lies in an open file.
struct FileRange {
  int descriptor;
  Index offset;
  Index bytes;
  /// A mapping must start at a multiple of this.
  Index alignment;
};

/// Maps the range if that is allowed and possible, and otherwise reads it with every thread. The result
/// outlives the descriptor.
HostArray<std::byte> load_range(const FileRange& range, bool may_map, std::string_view what);

}  // namespace gridkeel::io

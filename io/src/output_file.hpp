#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

#include "gridkeel/core/types.hpp"

namespace gridkeel::io {

struct UnfinishedFile;

/// A hidden file beside `target`, which commit() renames and the destructor otherwise removes. Every failure
/// is a WriteError that names the target.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path target);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void resize(Index bytes);
  void write(Index offset, std::span<const std::byte> bytes);
  void commit();

 private:
  [[noreturn]] void fail(std::string_view cause) const;
  void create_hidden_file();

  std::filesystem::path target_;
  /// The target, with links followed.
  std::filesystem::path destination_;
  UnfinishedFile* hidden_ = nullptr;
  int descriptor_ = -1;
};

}  // namespace gridkeel::io

#pragma once

#include <filesystem>

#include "program.hpp"

namespace gridkeel::jit::detail {

/// A fresh folder under $TMPDIR that only this user can enter, removed with its contents.
class PrivateFolder {
 public:
  PrivateFolder();
  ~PrivateFolder();
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Builds a shared library in `folder` with $CXX, or else the first of c++, g++ and clang++ on the PATH.
std::filesystem::path build_shared_library(const Program& program, const PrivateFolder& folder);

}  // namespace gridkeel::jit::detail

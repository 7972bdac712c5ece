#pragma once

// Every writer fills a hidden file beside its target and renames it, so a failure leaves an earlier file
// whole.

#include <string>

#include "gridkeel/core/error.hpp"

namespace gridkeel::io {

/// A file could not be written: a full disk, a folder without permission.
class WriteError : public Error {
 public:
  using Error::Error;
};

/// How a file was made. HDF5 output stores it beside gridkeel's version.
struct Provenance {
  std::string program;
  /// Any text; the apps store a JSON object.
  std::string options;
};

/// Removes the files that writers have begun and not yet renamed. Safe in a signal handler.
void discard_unfinished_files() noexcept;

}  // namespace gridkeel::io

#pragma once

#include <string>
#include <vector>

#include "files.hpp"
#include "gridkeel/io/mri.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"

namespace gridkeel::testing {

/// A folder for a test's files, and the name of the one that it reads.
struct Scratch {
  TemporaryFolder folder;
  Path path = folder / "scan.h5";

  io::ScanFile read(const io::ReadScanOptions& options = {}) const { return io::read_scan(path, options); }
};

template <class T>
std::vector<T> values(const HostArray<T>& array) {
  return {array.begin(), array.end()};
}

inline std::string joined(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

/// Checks that read_scan() refuses the file in one line that starts with its name and holds `cause`.
inline void check_refusal(const Path& path, const std::string& cause,
                          const io::ReadScanOptions& options = {}) {
  std::string message = "it was read";
  try {
    io::read_scan(path, options);
  } catch (const InvalidArgument& error) {
    message = error.what();
  }
  CAPTURE(message, cause);
  CHECK(message.starts_with(path.string() + ": "));
  CHECK(message.find(cause) != std::string::npos);
  CHECK(message.find('\n') == std::string::npos);
}

}  // namespace gridkeel::testing

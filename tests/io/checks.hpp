#pragma once

#include <string>
#include <vector>

#include "files.hpp"
#include "gridkeel/core/error.hpp"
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

/// Checks that use(path) is refused in one line that starts with the file's name and holds `cause`.
template <class Use>
void check_refused(const Path& path, const std::string& cause, const Use& use) {
  std::string message = "it was not refused";
  try {
    use(path);
  } catch (const InvalidArgument& error) {
    message = error.what();
  }
  CAPTURE(message, cause);
  CHECK(message.starts_with(path.string() + ": "));
  CHECK(message.find(cause) != std::string::npos);
  CHECK(message.find('\n') == std::string::npos);
}

inline void check_refusal(const Path& path, const std::string& cause,
                          const io::ReadScanOptions& options = {}) {
  check_refused(path, cause, [&](const Path& scan) { io::read_scan(scan, options); });
}

}  // namespace gridkeel::testing

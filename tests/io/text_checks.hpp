#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "files.hpp"
#include "gridkeel/core/error.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"

namespace gridkeel::testing {

/// A file of this content, for as long as the object lives.
struct TextFile {
  explicit TextFile(const std::string& content, const std::string& name = "input") : path(folder / name) {
    write_bytes(path, content);
  }

  TemporaryFolder folder;
  Path path;
};

template <class Range>
auto to_vector(const Range& range) {
  return std::vector(range.begin(), range.end());
}

/// For comparisons in which NaN equals NaN, and -0 differs from 0.
template <class Range>
std::vector<std::uint64_t> bits(const Range& reals) {
  std::vector<std::uint64_t> patterns;
  patterns.reserve(reals.size());
  for (const double real : reals) patterns.push_back(std::bit_cast<std::uint64_t>(real));
  return patterns;
}

/// Of every magnitude, with small whole numbers and the special values among them.
inline Reals awkward_reals(std::size_t count, std::mt19937_64& random) {
  const Reals special{0.0, -0.0, 1, -7, 250, 1.125, 5e-324, 1.7976931348623157e308, INFINITY, -INFINITY, NAN};
  Reals reals(count);
  for (double& real : reals) {
    real = std::bit_cast<double>(random());
    if (std::isnan(real) || random() % 2 == 0) real = special[random() % special.size()];
  }
  return reals;
}

inline std::string gzipped(const std::string& bytes) {
  const TemporaryFolder folder;
  write_gzipped(folder / "packed", bytes);
  return read_bytes(folder / "packed");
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

}  // namespace gridkeel::testing

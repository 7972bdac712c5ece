#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "checks.hpp"
#include "files.hpp"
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

}  // namespace gridkeel::testing

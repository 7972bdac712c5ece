#pragma once

// Matrices and graphs in text files, plain or gzipped. docs/files.md has the formats.

#include <cstdint>
#include <filesystem>

#include "gridkeel/io/output.hpp"
#include "gridkeel/sparse/triplets.hpp"

namespace gridkeel::io {

/// Any kind of Matrix Market file. Of a symmetric, skew or Hermitian one, both triangles are returned.
sparse::Triplets read_matrix_market(const std::filesystem::path& path);

/// As a general coordinate file, with digits enough to give the same bits again.
void write_matrix_market(const std::filesystem::path& path, const sparse::Triplets& matrix);

struct GraphFile {
  /// A square pattern.
  sparse::Triplets edges;
  /// What the file calls each vertex, in ascending order.
  HostArray<std::int64_t> ids;
};

/// A square Matrix Market file, whose ids are 1 to n, or an edge list, whose ids are those that it mentions.
GraphFile read_graph(const std::filesystem::path& path);

}  // namespace gridkeel::io

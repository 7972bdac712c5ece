#include "sparse/matrix_input.hpp"

#include <fmt/core.h>

#include <cmath>

#include "gridkeel/core/detail/memory.hpp"
#include "gridkeel/core/error.hpp"
#include "gridkeel/io/matrix.hpp"

namespace gridkeel::apps {

sparse::Triplets read_matrix(const std::string& path) {
  sparse::Triplets matrix = io::read_matrix_market(path);
  for (const HostArray<double>& parts : {matrix.values, matrix.imaginary_parts}) {
    for (Index k = 0; k < parts.size(); ++k) {
      if (std::isfinite(parts[k])) continue;
      throw InvalidArgument(fmt::format("{}: entry ({}, {}) is {}, not a finite number", path,
                                        matrix.row_indices[k] + 1, matrix.column_indices[k] + 1, parts[k]));
    }
  }
  return matrix;
}

void require_host_memory(const std::string& path, double bytes) {
  const auto available = static_cast<double>(detail::available_host_memory());
  if (bytes <= available) return;
  throw OutOfMemory(fmt::format("{}: this would take about {} of host memory, and {} is available", path,
                                detail::describe_bytes(bytes), detail::describe_bytes(available)));
}

void describe_matrix(Console& console, const std::string& path, const sparse::Triplets& matrix,
                     Index nonzeros) {
  console.say(fmt::format("{}: {} by {}, {}, {}", path, matrix.rows, matrix.columns,
                          matrix.is_complex() ? "complex" : "real", counted(nonzeros, "nonzero")));
  console["rows"] = matrix.rows;
  console["columns"] = matrix.columns;
  console["nonzeros"] = nonzeros;
}

}  // namespace gridkeel::apps

#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "text/lines.hpp"

namespace gridkeel::io {

enum class Field : std::uint8_t { pattern, real, complex };
enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

/// What a Matrix Market file's banner and size line say.
struct MarketHeader {
  /// One column, whose index is left out.
  bool is_vector = false;
  /// Every value is listed, column by column, without indices.
  bool is_array = false;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  Index rows = 0;
  Index columns = 0;
  /// Those that the file lists.
  Index entries = 0;
  Index size_line_number = 0;
};

/// Whether a file has the banner, or ought to have it and would be misread as a table or an edge list.
bool is_meant_as_matrix_market(const std::filesystem::path& path, std::string_view text);

/// Leaves `lines` behind the size line.
MarketHeader read_market_header(Lines& lines);

}  // namespace gridkeel::io

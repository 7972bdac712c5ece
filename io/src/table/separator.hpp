#pragma once

#include <span>

#include "table/cells.hpp"
#include "text/lines.hpp"

namespace gridkeel::io {

/// Whether the cell is a number in any spelling that a table may use.
bool holds_number(const Cell& cell);

/// The one of tab, semicolon, comma and space that best turns these rows into numbers.
char choose_separator(std::span<const Line> rows);

}  // namespace gridkeel::io

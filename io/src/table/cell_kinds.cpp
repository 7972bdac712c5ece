#include "table/cell_kinds.hpp"

#include <algorithm>
#include <array>

#include "messages.hpp"
#include "text/lines.hpp"
#include "text/numbers.hpp"

namespace gridkeel::io {

bool holds_number(const Cell& cell) {
  const std::string_view text = trim(cell.text);
  return parse_real(text, {.decimal_comma = true}) || parse_complex(text);
}

bool marks_missing_value(const Cell& cell) {
  constexpr std::array<std::string_view, 8> marks{"", "na", "n/a", "null", "none", "-", "--", "?"};
  return std::ranges::find(marks, keyword(cell.text)) != marks.end() ||
         (cell.text.starts_with('#') && holds_data(cell.text));
}

bool is_word(const Cell& cell) {
  // A line feed outside quotes means that a stray quote has joined lines, which may hold data.
  const bool joins_lines = !cell.is_quoted && cell.text.find('\n') != std::string_view::npos;
  return !joins_lines && !holds_number(cell) && !starts_like_a_number(cell.text) &&
         !marks_missing_value(cell);
}

}  // namespace gridkeel::io

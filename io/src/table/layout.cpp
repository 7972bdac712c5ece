#include "table/layout.hpp"

#include <algorithm>
#include <span>

#include "messages.hpp"
#include "table/cell_kinds.hpp"
#include "table/separator.hpp"
#include "text/numbers.hpp"

namespace gridkeel::io {
namespace {

struct Row {
  Line line;
  std::vector<Cell> cells;
  /// Stands before the row.
  Lines place{""};
};

/// Rows whose cells are yet to be split.
std::vector<Row> first_rows(Lines lines) {
  constexpr std::size_t max_rows = 256;
  constexpr std::size_t min_rows = 16;
  constexpr std::size_t max_bytes = 1 << 20;
  std::vector<Row> rows;
  for (std::size_t bytes = 0; rows.size() < (bytes < max_bytes ? max_rows : min_rows);) {
    const Lines place = lines;
    const auto line = lines.next_record();
    if (!line) break;
    rows.push_back({.line = *line, .cells = {}, .place = place});
    bytes += line->text.size();
  }
  return rows;
}

/// Excel's "sep=;" on the first line.
std::optional<char> take_declared_separator(Lines& lines) {
  Lines ahead = lines;
  std::string_view first = ahead.next().value_or(Line{}).text;
  if (first.starts_with('"')) first.remove_prefix(1);
  if (first.size() < 5 || !first.starts_with("sep=") || holds_data(first.substr(5))) return std::nullopt;
  lines = ahead;
  return first[4];
}

bool has_number(const Row& row) { return std::ranges::any_of(row.cells, holds_number); }
bool has_word(const Row& row) { return std::ranges::any_of(row.cells, is_word); }

/// Names may look like numbers if they alone are quoted, and no comma is the reason for that.
bool is_quoted_header(const Row& row, std::span<const Row> below) {
  const auto is_name = [](const Cell& cell) {
    return cell.is_quoted && !(holds_number(cell) && cell.text.find(',') != std::string_view::npos);
  };
  const auto quotes_a_number = [](const Row& other) {
    return std::ranges::any_of(other.cells,
                               [](const Cell& cell) { return cell.is_quoted && holds_number(cell); });
  };
  const bool has_text = std::ranges::any_of(row.cells, [](const Cell& cell) { return !cell.text.empty(); });
  return has_text && std::ranges::all_of(row.cells, is_name) && std::ranges::any_of(below, has_number) &&
         std::ranges::none_of(below, quotes_a_number);
}

/// Whether the row has numbers wherever `model` has.
bool is_like(const Row& row, const Row& model) {
  return std::ranges::equal(row.cells, model.cells, [](const Cell& cell, const Cell& expected) {
    return holds_number(cell) || !holds_number(expected);
  });
}

/// Whether the row is a title or a header. Beside a column of labels, a row of missing values is neither.
bool is_row_of_words(const Row& row, const Row& model) {
  if (has_number(row)) return false;
  if (row.cells.size() != model.cells.size()) return has_word(row);
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    if (is_word(row.cells[i]) && holds_number(model.cells[i])) return true;
  }
  return false;
}

/// The row behind the last one of words that comes before any data. A row that mixes words and numbers is
/// dropped only if a header follows; otherwise it may be data with a fault, which must be reported.
std::size_t first_data_row(std::span<const Row> rows) {
  const auto model = std::find_if(rows.rbegin(), rows.rend(), has_number);
  if (model == rows.rend()) {
    refuse("line {}: '{}' is not a row of numbers, separated by commas, semicolons, tabs or spaces",
           rows.back().line.number, printable(trim(rows.back().line.text)));
  }
  std::size_t first = 0;
  for (std::size_t i = 0; &rows[i] != &*model; ++i) {
    const bool has_header = first > 0 && rows[first - 1].cells.size() == rows[i].cells.size();
    if ((!has_header && is_quoted_header(rows[i], rows.subspan(i + 1))) || is_row_of_words(rows[i], *model)) {
      first = i + 1;
    } else if (!has_word(rows[i]) ? has_number(rows[i]) : is_like(rows[i], *model)) {
      break;
    }
  }
  return first;
}

/// The row that may be the header: the last one before the data, unless that gives units, as in "[s],-,kg".
const Row* find_row_above(std::span<const Row> before) {
  if (before.empty()) return nullptr;
  const auto is_unit = [](const Cell& cell) {
    return cell.text == "-" || cell.text.starts_with('[') || cell.text.starts_with('(');
  };
  const Row& last = before.back();
  if (before.size() == 1 || std::ranges::none_of(last.cells, is_unit)) return &last;
  const Row& previous = before[before.size() - 2];
  return previous.cells.size() >= last.cells.size() ? &previous : &last;
}

/// Whether the row above the data names its columns, or is a title.
bool is_header(const Row& above, const Row& data, char separator) {
  if (above.cells.size() == data.cells.size()) return true;
  if (separator == ' ' ||
      std::ranges::count_if(above.cells, &Cell::is_absent) + 1 == std::ssize(above.cells)) {
    return false;
  }
  refuse("line {}: the row has {}, but line {} has {}; if that is a title, put # before it", data.line.number,
         counted(std::ssize(data.cells), "cell"), above.line.number,
         counted(std::ssize(above.cells), "name"));
}

/// Rows such as 1,5 are two columns, unless something hints at one column with decimal commas.
void refuse_doubtful_pairs(std::span<const Row> data, const Row* title) {
  const bool may_name_one_column =
      title != nullptr && title->cells.size() == 1 && !trim(title->line.text).ends_with(',');
  const Row* doubtful = nullptr;
  for (const Row& row : data) {
    const std::string_view text = trim(row.line.text);
    if (text.find('.') != std::string_view::npos || !parse_real(text, {.decimal_comma = true})) return;
    if (doubtful != nullptr || row.cells.size() != 2) continue;
    const std::string_view second = row.cells[1].text;
    const bool has_idle_zero = text.starts_with("-0,") || (second.size() > 1 && second[0] == '0');
    if (has_idle_zero || may_name_one_column ||
        std::ranges::any_of(data, [](const Row& other) { return other.cells.size() == 1; })) {
      doubtful = &row;
    }
  }
  if (doubtful == nullptr) return;
  refuse(
      "line {}: '{}' may be two numbers, or one with a decimal comma; make the first line 'sep=,' for two "
      "or 'sep=;' for one",
      doubtful->line.number, printable(trim(doubtful->line.text)));
}

}  // namespace

TableLayout find_layout(std::string_view text) {
  Lines lines(text, Quotes::may_span_lines);
  const std::optional<char> declared = take_declared_separator(lines);
  std::vector<Row> rows = first_rows(lines);
  if (rows.empty()) refuse("the file has only comments and empty lines");
  std::vector<Line> sample(rows.size());
  std::ranges::transform(rows, sample.begin(), &Row::line);
  TableLayout layout;
  layout.separator = declared ? *declared : choose_separator(sample);
  for (Row& row : rows) split_cells(row.line.text, layout.separator, row.cells);

  const std::size_t first = first_data_row(rows);
  const Row& data = rows[first];
  const Row* above = find_row_above(std::span(rows).first(first));
  if (!declared && layout.separator == ',') refuse_doubtful_pairs(std::span(rows).subspan(first), above);
  const bool has_header = above != nullptr && is_header(*above, data, layout.separator);
  for (std::size_t place = 0; place < data.cells.size(); ++place) {
    if (data.cells[place].text.empty() && (!has_header || above->cells[place].text.empty())) continue;
    layout.places.push_back(place);
    if (has_header) layout.names.push_back(unquote_text(above->cells[place]));
  }
  if (layout.places.empty())
    refuse("line {}: the row is empty; write nan for a missing value", data.line.number);
  const bool is_separated = data.cells.size() > 1 || data.line.text.find(';') != std::string_view::npos;
  layout.allows_decimal_commas = layout.separator != ',' && (declared || is_separated);
  layout.body = data.place;
  layout.first_row_number = data.line.number;
  return layout;
}

void split_row(std::string_view row, const TableLayout& layout, std::vector<Cell>& cells) {
  split_cells(row, layout.separator, cells);
  const std::size_t width = layout.places.back() + 1;
  while (cells.size() > width && cells.back().text.empty()) cells.pop_back();
  if (cells.size() != width) {
    refuse("the row has {}, but line {} has {}", counted(std::ssize(cells), "cell"), layout.first_row_number,
           width);
  }
  if (width == layout.places.size()) return;
  for (std::size_t place = 0, column = 0; place < width; ++place) {
    if (place == layout.places[column]) {
      cells[column++] = cells[place];
    } else if (!cells[place].text.empty()) {
      refuse("column {} has '{}', but is empty on line {}; fill it, with nan for a missing value", place + 1,
             printable(cells[place].text), layout.first_row_number);
    }
  }
  cells.resize(layout.places.size());
}

}  // namespace gridkeel::io

#include "table/decimal_marks.hpp"

#include <algorithm>

#include "text/numbers.hpp"

namespace gridkeel::io {
namespace {

[[noreturn]] void refuse_doubtful(const Line& number) {
  refuse(
      "line {0}: '{1}' may have decimals or a thousands separator; write '{1}0' for decimals, or save the "
      "table without thousands separators",
      number.number, printable(number.text));
}

}  // namespace

DecimalMarks::DecimalMarks(const TableLayout& layout, const Records& records)
    : layout_(layout), records_(records) {
  for (std::atomic<Index>& first : first_records_) first = records.size();
}

DecimalMarks::Use DecimalMarks::use_in(std::string_view number) {
  const auto mark = std::ranges::find_if(number, [](char c) { return c == '.' || c == ','; });
  if (mark == number.end()) return no_mark;
  const bool is_doubtful = may_group_thousands(number);
  if (*mark == '.') return is_doubtful ? doubtful_point : sure_point;
  return is_doubtful ? doubtful_comma : sure_comma;
}

void DecimalMarks::note(Index record, std::string_view number) {
  const Use use = use_in(number);
  if (use == no_mark) return;
  Index first = first_records_[use].load(std::memory_order_relaxed);
  while (record < first && !first_records_[use].compare_exchange_weak(first, record)) {
  }
}

Line DecimalMarks::first_example(Use use) const {
  const Line row = records_.at(first_records_[use]);
  std::vector<Cell> cells;
  split_row(row.text, layout_, cells);
  const auto cell = std::ranges::find_if(cells, [&](const Cell& each) {
    return use_in(trim(each.text)) == use && parse_real(trim(each.text), {.decimal_comma = true});
  });
  return {trim(cell->text), row.number};
}

// A program that pads decimals with zeros would not write 4.000 in one column with 7.
void DecimalMarks::refuse_padded_thousands() const {
  constexpr int examined_rows = 1000;
  std::vector<std::optional<Line>> padded(layout_.places.size());
  std::vector<bool> has_bare_number(layout_.places.size());
  std::vector<Cell> cells;
  Lines lines = layout_.body;
  for (int i = 0; i < examined_rows; ++i) {
    const auto row = lines.next_record();
    if (!row) return;
    split_row(row->text, layout_, cells);
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string_view text = trim(cells[column].text);
      if (may_group_thousands(text) && text.ends_with('0')) padded[column] = Line{text, row->number};
      if (use_in(text) == no_mark && starts_like_a_number(text)) has_bare_number[column] = true;
      if (padded[column] && has_bare_number[column]) refuse_doubtful(*padded[column]);
    }
  }
}

void DecimalMarks::check() const {
  const Use point = has(sure_point) ? sure_point : doubtful_point;
  const Use comma = has(sure_comma) ? sure_comma : doubtful_comma;
  if (has(point) && has(comma)) {
    Line earlier = first_example(point);
    Line later = first_example(comma);
    if (later.number < earlier.number) std::swap(earlier, later);
    refuse(
        "line {}: '{}' and '{}' on line {} mix points and commas; use one decimal mark, and no thousands "
        "separators",
        later.number, printable(later.text), printable(earlier.text), earlier.number);
  }
  // Semicolons come with decimal commas, and other separators with points.
  const Use unexpected = layout_.separator == ';' ? point : comma;
  if ((unexpected == doubtful_point || unexpected == doubtful_comma) && has(unexpected)) {
    refuse_doubtful(first_example(unexpected));
  }
  if (layout_.separator == '\t' && point == doubtful_point && has(point)) refuse_padded_thousands();
}

}  // namespace gridkeel::io

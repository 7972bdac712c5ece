#include "table/decimal_marks.hpp"

#include <algorithm>

#include "text/numbers.hpp"

namespace gridkeel::io {

DecimalMarks::DecimalMarks(const TableLayout& layout, const Records& records)
    : layout_(layout), records_(records) {
  for (std::atomic<Index>& first : first_records_) first = records.size();
}

DecimalMarks::Use DecimalMarks::use_in(std::string_view number) {
  const auto mark = std::ranges::find_if(number, [](char c) { return c == '.' || c == ','; });
  if (mark == number.end()) return no_mark;
  const auto lead = std::find_if(number.begin(), mark, is_digit);
  const bool is_doubtful = number.end() - mark == 4 && lead != mark && mark - lead <= 3 && *lead != '0' &&
                           std::all_of(mark + 1, number.end(), is_digit);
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
    const Line example = first_example(unexpected);
    refuse(
        "line {0}: '{1}' may have decimals or a thousands separator; write '{1}0' for decimals, or save the "
        "table without thousands separators",
        example.number, printable(example.text));
  }
}

}  // namespace gridkeel::io

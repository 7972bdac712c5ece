#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

#include "table/layout.hpp"
#include "text/records.hpp"

namespace gridkeel::io {

/// Watches how a table's numbers use points and commas, since either may also separate thousands.
class DecimalMarks {
 public:
  DecimalMarks(const TableLayout& layout, const Records& records);

  /// Takes a real number's text. Any thread may call it.
  void note(Index record, std::string_view number);

  /// Refuses a table that uses both, or in which no number settles what the mark means.
  void check() const;

 private:
  /// A mark is doubtful if it may group thousands.
  enum Use : std::uint8_t { sure_point, doubtful_point, sure_comma, doubtful_comma, no_mark };

  static Use use_in(std::string_view number);
  bool has(Use use) const { return first_records_[use] < records_.size(); }
  Line first_example(Use use) const;
  void refuse_padded_thousands() const;

  const TableLayout& layout_;
  const Records& records_;
  std::array<std::atomic<Index>, no_mark> first_records_;
};

}  // namespace gridkeel::io

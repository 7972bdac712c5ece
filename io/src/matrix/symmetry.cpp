#include "matrix/symmetry.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace gridkeel::io {
namespace {

struct Sides {
  Index below = 0;
  Index above = 0;
};

std::int64_t place(std::int32_t row, std::int32_t column) { return std::int64_t{row} << 32 | column; }

/// Some files list each pair on whichever side it came, so both triangles being in use is no fault yet.
void refuse_pairs(const Entries& entries, const Records& records, Index above) {
  const Storage<std::int64_t> upper(above, "the upper triangle");
  std::int64_t* end = upper.data();
  for (Index i = 0; i < records.size(); ++i) {
    if (entries.rows[i] < entries.columns[i]) *end++ = place(entries.rows[i], entries.columns[i]);
  }
  std::sort(upper.data(), end);
  for (Index i = 0; i < records.size(); ++i) {
    const std::int32_t row = entries.rows[i];
    const std::int32_t column = entries.columns[i];
    if (row <= column || !std::binary_search(upper.data(), end, place(column, row))) continue;
    Index twin = 0;
    while (entries.rows[twin] != column || entries.columns[twin] != row) ++twin;
    const Index later = std::max(i, twin);
    refuse(
        "line {0}: ({1}, {2}) mirrors ({2}, {1}) on line {3}, and would count twice; list one triangle, or "
        "change the banner's symmetry to 'general'",
        records.at(later).number, entries.rows[later] + 1, entries.columns[later] + 1,
        records.at(std::min(i, twin)).number);
  }
}

void copy_mirrored(const Entries& entries, Index from, Index to, Symmetry symmetry) {
  entries.rows[to] = entries.columns[from];
  entries.columns[to] = entries.rows[from];
  if (entries.values.size() == 0) return;
  const bool is_complex = entries.imaginary_parts.size() > 0;
  const auto value =
      mirrored({entries.values[from], is_complex ? entries.imaginary_parts[from] : 0}, symmetry);
  entries.values[to] = value.real();
  if (is_complex) entries.imaginary_parts[to] = value.imag();
}

}  // namespace

Index add_mirror_images(const Entries& entries, const Records& records, Symmetry symmetry) {
  const Index listed = records.size();
  std::vector<Sides> ranges((listed + light_grain - 1) / light_grain);
  in_parallel(listed, light_grain, [&](Index begin, Index end) {
    Sides sides;
    for (Index i = begin; i < end; ++i) {
      sides.below += entries.rows[i] > entries.columns[i];
      sides.above += entries.rows[i] < entries.columns[i];
    }
    ranges[begin / light_grain] = sides;
  });
  // Each range's counts become those of the ranges before it.
  Sides all;
  for (Sides& range : ranges) range = std::exchange(all, {all.below + range.below, all.above + range.above});
  if (all.below > 0 && all.above > 0) refuse_pairs(entries, records, all.above);
  const Index count = listed + all.below + all.above;
  if (count > sparse::max_size) {
    refuse("with both triangles the matrix has {} entries, and there can be {}", count, sparse::max_size);
  }
  in_parallel(listed, light_grain, [&](Index begin, Index end) {
    const Sides before = ranges[begin / light_grain];
    Index to = listed + before.below + before.above;
    for (Index i = begin; i < end; ++i) {
      if (entries.rows[i] != entries.columns[i]) copy_mirrored(entries, i, to++, symmetry);
    }
  });
  return count;
}

}  // namespace gridkeel::io

#include "formats/statistics.hpp"

#include "formats/sliced_ell.hpp"
#include "primitives.cuh"

namespace gridkeel::sparse {
namespace {

using Word = std::uint32_t;

struct MeasureSlice {
  Span<const std::int32_t> row_offsets;

  GK_HD RowLengths operator()(Index slice) const {
    const Index end = detail::smaller((slice + 1) * slice_rows, row_offsets.size() - 1);
    Index longest = 0;
    for (Index row = slice * slice_rows; row < end; ++row) {
      longest = detail::larger<Index>(longest, row_offsets[row + 1] - row_offsets[row]);
    }
    return {longest, longest * slice_rows};
  }
};

struct JoinLengths {
  GK_HD RowLengths operator()(RowLengths a, RowLengths b) const {
    return {detail::larger(a.longest, b.longest), a.sliced_slots + b.sliced_slots};
  }
};

struct Reaches {
  Span<const std::int32_t> row_offsets;
  Index length;
  GK_HD bool operator()(Index row) const { return row_offsets[row + 1] - row_offsets[row] >= length; }
};

struct CountColumn {
  Span<const Word> columns;
  Span<Word> counts;
  GK_HD void operator()(Index k) const { count_one(counts[columns[k]]); }
};

/// Sorts upwards as the counts do downwards, and is its own inverse.
struct Complement {
  Span<const Word> counts;
  GK_HD Word operator()(Index i) const { return ~counts[i]; }
};

struct IsUsed {
  Complement count;
  GK_HD bool operator()(Index i) const { return count(i) > 0; }
};

struct Invert {
  Span<const Word> permutation;
  Span<Word> inverse;
  GK_HD void operator()(Index i) const { inverse[permutation[i]] = static_cast<Word>(i); }
};

}  // namespace

RowLengths measure_rows(const Device& device, const Pattern& pattern) {
  return transform_reduce(device, detail::ceil_div(pattern.rows, slice_rows), RowLengths{}, JoinLengths{},
                          MeasureSlice{pattern.row_offsets});
}

Index hybrid_width(const Device& device, const Pattern& pattern, Index longest) {
  Index reached = 0;
  for (Index missed = longest + 1; missed - reached > 1;) {
    const Index length = (reached + missed) / 2;
    const Index rows =
        transform_reduce(device, pattern.rows, Index{0}, Plus{}, Reaches{pattern.row_offsets, length});
    (3 * rows >= pattern.rows ? reached : missed) = length;
  }
  return reached;
}

std::optional<Renumbering> put_popular_columns_first(const Device& device, const Places& places) {
  // With fewer columns x fits a cache as it is. With fewer entries, gathering x costs more than it saves.
  constexpr Index least_columns = Index{1} << 16;
  constexpr Index least_entries_a_column = 6;
  constexpr Index popular_share = 16;
  const Index entries = places.column.size();
  if (places.columns < least_columns || entries < least_entries_a_column * places.columns)
    return std::nullopt;

  Buffer<Word> counts = zeros<Word>(device, places.columns);
  for_each(device, entries, CountColumn{places.column, counts});
  Buffer<Word> keys = tabulate<Word>(device, places.columns, Complement{counts});
  Buffer<Word> ranking = tabulate<Word>(device, places.columns, Identity{});
  sort_pairs(device, keys, ranking);
  const Index in_popular =
      transform_reduce(device, places.columns / popular_share, Index{0}, Plus{}, Complement{keys});
  if (2 * in_popular < entries) return std::nullopt;

  const Index used = transform_reduce(device, places.columns, Index{0}, Plus{}, IsUsed{{keys}});
  Buffer<Word> rank_of(device, places.columns);
  for_each(device, places.columns, Invert{ranking, rank_of});
  return Renumbering{converted_copy<Word, Word>(device, ranking.span().first(used)),
                     {places.rows, used, converted_copy<Word>(device, places.row.span()),
                      tabulate<Word>(device, entries, Gathered<Word, Word>{rank_of, places.column})}};
}

}  // namespace gridkeel::sparse

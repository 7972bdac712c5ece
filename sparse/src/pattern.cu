#include "pattern.hpp"

#include <algorithm>
#include <bit>

#include "instantiate.hpp"
#include "primitives.cuh"

namespace gridkeel::sparse {
namespace {

using Word = std::uint32_t;

struct PlaceList {
  Span<const Word> row, column;
  GK_HD std::uint64_t key(Index k) const { return std::uint64_t{row[k]} << 32 | column[k]; }
};

struct OutOfOrder {
  PlaceList places;
  GK_HD bool operator()(Index k) const { return k > 0 && places.key(k) < places.key(k - 1); }
};

struct IsRepeat {
  PlaceList places;
  GK_HD bool operator()(Index k) const { return k > 0 && places.key(k) == places.key(k - 1); }
};

struct IsNew {
  IsRepeat is_repeat;
  GK_HD bool operator()(Index k) const { return !is_repeat(k); }
};

struct MarkStart {
  Span<const Index> entry_of;
  Span<std::int32_t> starts;

  GK_HD void operator()(Index k) const {
    if (k + 1 == entry_of.size() || entry_of[k + 1] != entry_of[k])
      starts[entry_of[k]] = static_cast<std::int32_t>(k);
  }
};

struct RowOffset {
  Span<const Word> row;
  /// Each given entry's number once repeats are merged; empty if there are none.
  Span<const Index> entry_of;

  GK_HD Index operator()(Index wanted) const {
    const Index k = lower_bound(row.data(), 0, row.size(), wanted);
    return entry_of.empty() ? k : entry_of[k];
  }
};

template <class Int>
struct WriteRowNumber {
  Span<const Int> offsets;
  Span<Word> rows;

  GK_HD void operator()(Index row) const {
    for (Index k = offsets[row], end = offsets[row + 1]; k < end; ++k) rows[k] = static_cast<Word>(row);
  }
};

SortOptions for_numbers_below(Index limit) {
  return {.key_bits = std::max(1, static_cast<int>(std::bit_width(static_cast<Word>(limit - 1))))};
}

Buffer<Word> gather(const Device& device, Span<const Word> values, Span<const Word> order) {
  return tabulate<Word>(device, order.size(), Gathered<Word, Word>{values, order});
}

/// By column, then stably by row.
Places sort_places(const Device& device, const Places& places, Span<Word> order) {
  Buffer<Word> keys = converted_copy<Word>(device, places.column.span());
  sort_pairs(device, keys, order, for_numbers_below(places.columns));
  for_each(device, order.size(), Tabulate<Gathered<Word, Word>, Word>{{places.row, order}, keys});
  sort_pairs(device, keys, order, for_numbers_below(places.rows));
  return {places.rows, places.columns, std::move(keys), gather(device, places.column, order)};
}

}  // namespace

Pattern assemble(const Device& device, const Places& places) {
  const Index given = places.row.size();
  Pattern pattern{.rows = places.rows, .columns = places.columns, .value_map = {.given = given}};
  ValueMap& map = pattern.value_map;
  PlaceList list{places.row, places.column};
  Places sorted;
  if (find_first(device, given, OutOfOrder{list})) {
    map.order = tabulate<Word>(device, given, Identity{});
    sorted = sort_places(device, places, map.order);
    list = {sorted.row, sorted.column};
  }
  Starts merged{};
  if (find_first(device, given, IsRepeat{list})) {
    merged = lay_end_to_end(device, given, IsNew{{list}});
    map.starts = Buffer<std::int32_t>(device, merged.total + 1);
    for_each(device, given + 1, MarkStart{merged.places, map.starts});
    pattern.column_indices =
        tabulate<std::int32_t>(device, merged.total, Gathered<Word, std::int32_t>{list.column, map.starts});
  } else {
    pattern.column_indices = converted_copy<std::int32_t>(device, list.column);
  }
  pattern.row_offsets = tabulate<std::int32_t>(device, places.rows + 1, RowOffset{list.row, merged.places});
  return pattern;
}

template <class T>
CsrArrays<T> assemble(const Device& device, const Entries<T>& entries) {
  Pattern pattern = assemble(device, entries.places);
  Buffer<T> values = tabulate<T>(device, pattern.entries(), pattern.value_map.of(entries.values.span()));
  return {pattern.rows, pattern.columns, std::move(pattern.row_offsets), std::move(pattern.column_indices),
          std::move(values)};
}

#define GK_INSTANTIATE(T) template CsrArrays<T> assemble(const Device&, const Entries<T>&)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

template <class Int>
Buffer<Word> rows_of_entries(const Device& device, Span<const Int> row_offsets, Index entries) {
  Buffer<Word> rows(device, entries);
  for_each(device, row_offsets.size() - 1, WriteRowNumber<Int>{row_offsets, rows}, by_rows);
  return rows;
}

template Buffer<Word> rows_of_entries(const Device&, Span<const std::int32_t>, Index);
template Buffer<Word> rows_of_entries(const Device&, Span<const std::int64_t>, Index);

}  // namespace gridkeel::sparse

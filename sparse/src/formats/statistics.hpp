#pragma once

// What the choice of a format rests on.

#include <optional>

#include "pattern.hpp"

namespace gridkeel::sparse {

struct RowLengths {
  Index longest = 0;
  /// Entries and padding, if each slice is padded to its longest row.
  Index sliced_slots = 0;
};

RowLengths measure_rows(const Device& device, const Pattern& pattern);

/// The greatest length that a third of the rows reach. ELL repays its padding that far (Bell and Garland
/// 2009).
Index hybrid_width(const Device& device, const Pattern& pattern, Index longest);

struct Renumbering {
  /// The columns that have entries, from the one with the most downwards.
  Buffer<std::uint32_t> original_columns;
  Places places;
};

/// In a power-law graph a few columns have most of the entries, but each drags a cache line of x along. Side
/// by side they stay in the cache. Nothing for a matrix without such columns.
std::optional<Renumbering> put_popular_columns_first(const Device& device, const Places& places);

}  // namespace gridkeel::sparse

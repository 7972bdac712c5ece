#pragma once

// What the choice of a format rests on.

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

}  // namespace gridkeel::sparse

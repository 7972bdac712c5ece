#pragma once

#include <cstdint>

#include "gridkeel/sparse/triplets.hpp"
#include "matrix/market_header.hpp"
#include "storage.hpp"

namespace gridkeel::io {

/// Room for the entries of a matrix, which become Triplets.
struct Entries {
  Entries(Index capacity, Field field)
      : rows(capacity, "the row indices"),
        columns(capacity, "the column indices"),
        values(field != Field::pattern ? capacity : 0, "the values"),
        imaginary_parts(field == Field::complex ? capacity : 0, "the imaginary parts") {
    // Each array is checked alone, while the others are still untouched and so count as free.
    check_memory(8.0 * static_cast<double>(capacity + values.size() + imaginary_parts.size()), "the matrix");
  }

  sparse::Triplets first(Index count, const MarketHeader& header) const {
    const auto used = [&](const auto& array) {
      return array.share().slice(0, std::min(count, array.size()));
    };
    return {header.rows, header.columns, used(rows), used(columns), used(values), used(imaginary_parts)};
  }

  Storage<std::int32_t> rows;
  Storage<std::int32_t> columns;
  Storage<double> values;
  Storage<double> imaginary_parts;
};

}  // namespace gridkeel::io

#pragma once

#include <cstdint>

#include "gridkeel/sparse/arrays.hpp"

namespace gridkeel::sparse {

/// The places of entries, in any order and with repeats. They are known to lie within the shape.
struct Places {
  Index rows = 0;
  Index columns = 0;
  Buffer<std::uint32_t> row, column;
};

/// A value for each entry of a Pattern, from values in the order of its Places.
template <class T>
struct GivenValues {
  Span<const T> values;
  Span<const std::uint32_t> order;
  Span<const std::int32_t> starts;
  bool conjugate = false;

  GK_HD T operator()(Index entry) const {
    Index k = starts.empty() ? entry : starts[entry];
    const Index end = starts.empty() ? entry + 1 : starts[entry + 1];
    T sum = given(k);
    while (++k < end) sum += given(k);
    return conjugate ? conj(sum) : sum;
  }
  GK_HD T given(Index k) const { return values[order.empty() ? k : order[k]]; }
};

/// Entry e of a Pattern is the sum of the given entries order[starts[e]] up to order[starts[e + 1]].
struct ValueMap {
  Index given = 0;
  /// Empty if the entries were given in order.
  Buffer<std::uint32_t> order;
  /// Empty if no place was given twice.
  Buffer<std::int32_t> starts;

  template <class T>
  GivenValues<T> of(Span<const T> values, bool conjugate = false) const {
    return {values, order, starts, conjugate};
  }
};

/// CSR indices in which the columns of each row ascend strictly.
struct Pattern {
  Index rows = 0;
  Index columns = 0;
  Buffer<std::int32_t> row_offsets, column_indices;
  ValueMap value_map;

  Index entries() const { return column_indices.size(); }
};

/// Sorts the places and merges the repeats.
Pattern assemble(const Device& device, const Places& places);

template <class T>
struct Entries {
  Places places;
  Buffer<T> values;
};

/// Sorts the entries and sums the repeats.
template <class T>
CsrArrays<T> assemble(const Device& device, const Entries<T>& entries);

/// The row of each entry of a CSR matrix.
template <class Int>
Buffer<std::uint32_t> rows_of_entries(const Device& device, Span<const Int> row_offsets, Index entries);

}  // namespace gridkeel::sparse

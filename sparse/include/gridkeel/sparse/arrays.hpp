#pragma once

// A matrix as plain arrays in a device's memory. Indices start at 0, and are int32_t or int64_t.

#include <cstdint>
#include <type_traits>

#include "gridkeel/core/buffer.hpp"

namespace gridkeel::detail {
template <class Int>
constexpr bool is_sparse_index = std::is_same_v<Int, std::int32_t> || std::is_same_v<Int, std::int64_t>;
}  // namespace gridkeel::detail

namespace gridkeel::sparse {

/// Row i has the entries row_offsets[i] up to row_offsets[i + 1], in any order. Those at one place are
/// summed.
template <class T, class Int = std::int32_t>
struct CsrView {
  static_assert(detail::is_sparse_index<Int>, "indices must be std::int32_t or std::int64_t");

  Index rows = 0;
  Index columns = 0;
  Span<const Int> row_offsets;
  Span<const Int> column_indices;
  Span<const T> values;
};

/// Entries in any order. Those at one place are summed.
template <class T, class Int = std::int32_t>
struct CooView {
  static_assert(detail::is_sparse_index<Int>, "indices must be std::int32_t or std::int64_t");

  Index rows = 0;
  Index columns = 0;
  Span<const Int> row_indices;
  Span<const Int> column_indices;
  Span<const T> values;
};

/// Owns CSR arrays in which the columns of each row ascend strictly.
template <class T>
struct CsrArrays {
  Index rows = 0;
  Index columns = 0;
  Buffer<std::int32_t> row_offsets;
  Buffer<std::int32_t> column_indices;
  Buffer<T> values;

  CsrView<T> view() const { return {rows, columns, row_offsets, column_indices, values}; }
};

}  // namespace gridkeel::sparse

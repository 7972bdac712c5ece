#pragma once

// Vectors as the columns of an array. A file has them side by side, and a library takes them end to end.

#include <string>
#include <type_traits>
#include <vector>

#include "gridkeel/core/complex.hpp"
#include "gridkeel/io/array.hpp"

namespace gridkeel::apps {

/// Reads finite vectors, as [length] or [length, count]; a single row is one vector too. `reason` says where
/// the length comes from: "a.mtx has 5 rows".
io::Array read_columns(const std::string& location, Index length, const std::string& reason);

/// One vector of ones.
io::Array ones(Index length);

inline Index column_count(const io::Array& array) { return array.shape.size() == 1 ? 1 : array.shape[1]; }

/// The table's name for it, else "column 3".
std::string column_name(const io::Array& array, Index column);

template <class T>
constexpr bool is_complex_number = !std::is_floating_point_v<T>;

/// T is a real type or std::complex, and real only if the array is.
template <class T>
std::vector<T> column_of(const io::Array& array, Index column) {
  const Index parts = array.is_complex ? 2 : 1;
  const Index stride = parts * column_count(array);
  std::vector<T> values(array.shape[0]);
  for (Index row = 0; row < array.shape[0]; ++row) {
    const Index at = row * stride + column * parts;
    values[row] = static_cast<RealOf<T>>(array.values[at]);
    if constexpr (is_complex_number<T>) {
      if (array.is_complex) values[row].imag(static_cast<RealOf<T>>(array.values[at + 1]));
    }
  }
  return values;
}

/// Vectors that lie end to end, as the columns of an array with the axes and names of `like`.
template <class T>
io::Array as_columns(const std::vector<T>& vectors, const io::Array& like) {
  constexpr Index parts = is_complex_number<T> ? 2 : 1;
  const Index count = column_count(like);
  const Index length = std::ssize(vectors) / count;
  std::vector<double> values(vectors.size() * parts);
  for (Index row = 0; row < length; ++row) {
    for (Index column = 0; column < count; ++column) {
      const T value = vectors[column * length + row];
      const Index at = (row * count + column) * parts;
      values[at] = std::real(value);
      if constexpr (is_complex_number<T>) values[at + 1] = value.imag();
    }
  }
  io::Array array{like.shape, std::move(values), is_complex_number<T>, like.column_names};
  array.shape[0] = length;
  return array;
}

}  // namespace gridkeel::apps

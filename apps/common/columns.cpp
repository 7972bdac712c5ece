#include "common/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gridkeel::apps {
namespace {

void require_finite(const std::string& location, const io::Array& array) {
  const auto* found =
      std::find_if(array.values.begin(), array.values.end(), [](double x) { return !std::isfinite(x); });
  if (found == array.values.end()) return;
  const Index at = (found - array.values.begin()) / (array.is_complex ? 2 : 1);
  throw InvalidArgument(fmt::format("{}: row {}, column {} is {}, not a finite number", location,
                                    at / column_count(array) + 1, at % column_count(array) + 1, *found));
}

}  // namespace

io::Array read_columns(const std::string& location, Index length, const std::string& reason) {
  io::Array array = io::read_array(location);
  if (array.shape.empty()) array.shape = {1};
  if (array.shape.size() > 2) {
    throw InvalidArgument(
        fmt::format("{} has {} axes, but vectors are the columns of a table", location, array.shape.size()));
  }
  require_finite(location, array);
  if (length > 1 && array.shape == std::vector<Index>{1, length}) {
    array.shape = {length};
    array.column_names.clear();
  }
  if (array.shape[0] != length || column_count(array) == 0) {
    const std::string found = array.shape.size() == 1
                                  ? fmt::format("has {} values", array.shape[0])
                                  : fmt::format("is {} by {}", array.shape[0], array.shape[1]);
    throw InvalidArgument(
        fmt::format("{} {}, but {}; give each vector as a column of that length", location, found, reason));
  }
  return array;
}

io::Array ones(Index length) { return {.shape = {length}, .values = std::vector<double>(length, 1.0)}; }

std::string column_name(const io::Array& array, Index column) {
  const bool named = column < std::ssize(array.column_names) && !array.column_names[column].empty();
  return named ? array.column_names[column] : fmt::format("column {}", column + 1);
}

}  // namespace gridkeel::apps

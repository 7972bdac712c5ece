#pragma once

#include <vector>

#include "gridkeel/reference/layers/arrays.hpp"

namespace gridkeel::apps {

/// A result of the layers' reference, without its error bounds.
inline std::vector<double> values_of(const reference::layers::Array& array) {
  std::vector<double> values;
  values.reserve(array.size());
  for (const auto& number : array.values) values.push_back(number.value);
  return values;
}

}  // namespace gridkeel::apps

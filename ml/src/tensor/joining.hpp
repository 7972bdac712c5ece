#pragma once

#include <vector>

namespace gridkeel::ml {

/// Takes axes, fastest first, as one where continues(faster, slower). There is at least one in the result.
template <class Axis, class Continues>
std::vector<Axis> join_neighbours(const std::vector<Axis>& axes, const Continues& continues) {
  std::vector<Axis> joined;
  for (const Axis& axis : axes) {
    if (!joined.empty() && continues(joined.back(), axis)) {
      joined.back().extent *= axis.extent;
    } else {
      joined.push_back(axis);
    }
  }
  if (joined.empty()) joined.emplace_back();
  return joined;
}

}  // namespace gridkeel::ml

#pragma once

#include "elementwise/curves.hpp"
#include "elementwise/lines.hpp"

namespace gridkeel::ml {

/// x - centre is exact near the mean, and `shift` makes up for the centre's rounding. So values near 1e4 with
/// a spread of 1 keep their digits.
struct Standardiser {
  float centre, scale, shift;

  GK_HD float operator()(float x) const { return (x - centre) * scale + shift; }
};

/// A row's Standardiser, and the sums that it came from.
template <class Sums>
struct Statistics {
  Standardiser standard;
  Sums sums;
};

/// terms(d, the other inputs, the sources) starts with d and d^2, for d = x - centre.
/// The variance is mean(d^2) - mean(d)^2. A centre of 0 will do if that loses no more than a bit. Else a
/// second pass takes the mean.
template <class Row, class Terms, class... Sources>
GK_HD auto statistics_of(const Row& row, bool centres, float epsilon, const Terms& terms,
                         const Sources&... sources) {
  const float share = 1 / static_cast<float>(row.length());
  auto sums = row.sum(terms, sources...);
  float centre = 0, rest = centres ? share * sums[0] : 0;
  if (centres && !(2 * rest * rest <= share * sums[1] && sums[1] < INFINITY)) {
    centre = rest;
    sums = row.sum([&](float x, auto... others) { return terms(x - centre, others...); }, sources...);
    rest = share * sums[0];
  }
  const float scale = 1 / std::sqrt(positive_part(share * sums[1] - rest * rest) + epsilon);
  return Statistics<decltype(sums)>{{centre, scale, centres ? -rest * scale : 0}, sums};
}

}  // namespace gridkeel::ml

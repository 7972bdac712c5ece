#pragma once

#include "elementwise/curves.hpp"

namespace gridkeel::ml {

/// The softmax of a row's first input, relative to its greatest element so that nothing overflows.
class Exponentials {
 public:
  template <class Row>
  GK_HD explicit Exponentials(const Row& row) {
    const float top = row.greatest([](float x) { return x; });
    const float sum = row.sum([top](float x) { return exponential(x - top); });
    top_ = top;
    inverse_sum_ = 1 / sum;
    log_sum_ = std::log(sum);
  }

  GK_HD float probability(float x) const { return exponential(x - top_) * inverse_sum_; }
  GK_HD float log_probability(float x) const { return x - top_ - log_sum_; }

 private:
  float top_, inverse_sum_, log_sum_;
};

}  // namespace gridkeel::ml

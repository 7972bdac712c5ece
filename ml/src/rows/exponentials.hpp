#pragma once

#include "elementwise/curves.hpp"
#include "elementwise/lines.hpp"

namespace gridkeel::ml {

/// The softmax of a row's first input, relative to its greatest element so that nothing overflows.
class Exponentials {
 public:
  /// The sum waits for `element`, which is one of the row's, so no thread can overwrite it before it is read.
  template <class Row>
  GK_HD explicit Exponentials(const Row& row, float element = KeepingGreatest::neutral) {
    const float top = KeepingGreatest::combine(row.greatest([](float x) { return x; }), element);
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

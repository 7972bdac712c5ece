#pragma once

#include <bit>
#include <cstdint>

#include "gridkeel/core/types.hpp"

namespace gridkeel::ml {

/// Divides by a multiplication and a shift, a tenth of a GPU's cost for a division.
class Divisor {
 public:
  Divisor() : Divisor(1) {}
  explicit Divisor(int value)
      : value_(value),
        shift_(static_cast<int>(std::bit_width(static_cast<unsigned>(value - 1)))),
        magic_(static_cast<unsigned>((((std::uint64_t{1} << shift_) - value) << 32) / value + 1)) {}

  GK_HD int value() const { return value_; }

  // Leaves the quotient in `number`, which is not negative, and returns the remainder.
  GK_HD int take_from(int& number) const {
    const auto whole = static_cast<unsigned>(number);
    number = static_cast<int>((static_cast<unsigned>(std::uint64_t{whole} * magic_ >> 32) + whole) >> shift_);
    return static_cast<int>(whole) - number * value_;
  }
  GK_HD int take_from(Index& number) const {
    const Index whole = number;
    auto low = static_cast<int>(whole);
    if (low == whole) take_from(low);
    number = whole >> 31 == 0 ? low : whole / value_;
    return static_cast<int>(whole - number * value_);
  }

 private:
  int value_, shift_;
  unsigned magic_;
};

}  // namespace gridkeel::ml

#pragma once

#include <string>

#include "gridkeel/core/types.hpp"

namespace gridkeel {

/// The sizes of a grid of one to three axes, x first. Its cells are stored in C order [z, y, x]: x is
/// fastest.
class GridShape {
 public:
  static constexpr int max_rank = 3;

  /// No grid: rank 0 and no cells.
  constexpr GridShape() = default;
  /// These throw InvalidArgument for a size below 1, or for more than 2^56 cells.
  explicit GridShape(Index x);
  GridShape(Index x, Index y);
  GridShape(Index x, Index y, Index z);

  GK_HD constexpr int rank() const { return rank_; }
  /// The size along an axis (0 is x); 1 for an axis beyond the rank.
  GK_HD constexpr Index operator[](int axis) const { return axis == 0 ? x_ : (axis == 1 ? y_ : z_); }
  GK_HD constexpr Index x() const { return x_; }
  GK_HD constexpr Index y() const { return y_; }
  GK_HD constexpr Index z() const { return z_; }
  GK_HD constexpr Index count() const { return x_ * y_ * z_; }
  GK_HD constexpr Index offset(Index x, Index y, Index z) const { return (z * y_ + y) * x_ + x; }

  /// The shape of `rank` axes whose sizes are size_of(0), size_of(1), ...
  template <class SizeOf>
  static GridShape generate(int rank, SizeOf size_of) {
    const Index x = size_of(0);
    const Index y = rank > 1 ? size_of(1) : 1;
    const Index z = rank > 2 ? size_of(2) : 1;
    return {x, y, z, rank};
  }

  friend bool operator==(const GridShape&, const GridShape&) = default;

 private:
  GridShape(Index x, Index y, Index z, int rank);

  Index x_ = 0, y_ = 1, z_ = 1;
  int rank_ = 0;
};

/// "256x256x64".
std::string to_string(const GridShape& shape);

}  // namespace gridkeel

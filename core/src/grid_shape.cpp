#include "gridkeel/core/grid_shape.hpp"

#include <fmt/core.h>

#include "gridkeel/core/error.hpp"

namespace gridkeel {

GridShape::GridShape(Index x) : GridShape(x, 1, 1, 1) {}
GridShape::GridShape(Index x, Index y) : GridShape(x, y, 1, 2) {}
GridShape::GridShape(Index x, Index y, Index z) : GridShape(x, y, z, 3) {}

GridShape::GridShape(Index x, Index y, Index z, int rank) : x_(x), y_(y), z_(z), rank_(rank) {
  // Leaves room to multiply a count by an element size.
  constexpr double max_cells = 0x1p56;
  if (rank < 1 || rank > max_rank) throw InvalidArgument(fmt::format("a grid has 1 to 3 axes, not {}", rank));
  if (x < 1 || y < 1 || z < 1) {
    throw InvalidArgument(fmt::format("the grid {} has a size below 1", to_string(*this)));
  }
  if (static_cast<double>(x) * static_cast<double>(y) * static_cast<double>(z) > max_cells) {
    throw InvalidArgument(fmt::format("the grid {} has more than 2^56 cells", to_string(*this)));
  }
}

std::string to_string(const GridShape& shape) {
  std::string text = std::to_string(shape.x());
  for (int axis = 1; axis < shape.rank(); ++axis) text += "x" + std::to_string(shape[axis]);
  return text;
}

}  // namespace gridkeel

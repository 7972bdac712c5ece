#pragma once

// What a picture shows of a grid, and how large it is.

#include <vector>

#include "gridkeel/core/grid_shape.hpp"

namespace gridkeel::io {

/// In pixels: a picture is enlarged to the first, and reduced to the second.
constexpr Index comfortable_side = 512;
constexpr Index max_side = 4096;

/// A plane through the centre of a grid, as offsets into it.
struct Plane {
  int column_axis, row_axis;
  Index width, height;
  Index start, column_step, row_step;

  Index offset(Index column, Index row) const { return start + row * row_step + column * column_step; }
};

/// x-y, and for a volume x-z and y-z.
inline std::vector<Plane> central_planes(const GridShape& shape) {
  const Index x = shape.x();
  const Index y = shape.y();
  const Index z = shape.z();
  const Plane x_y{0, 1, x, y, shape.offset(0, 0, z / 2), 1, x};
  if (z == 1) return {x_y};
  return {x_y,
          {0, 2, x, z, shape.offset(0, y / 2, 0), 1, x * y},
          {1, 2, y, z, shape.offset(x / 2, 0, 0), x, x * y}};
}

}  // namespace gridkeel::io

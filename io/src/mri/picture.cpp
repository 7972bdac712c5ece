#include "mri/picture.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "picture/planes.hpp"

namespace gridkeel::io {
namespace {

using detail::ceil_div;

constexpr Index max_frames = 64;
constexpr double white_quantile = 0.995;

/// A frame's planes stand side by side in a tile, and the tiles in rows.
struct Mosaic {
  std::vector<Plane> planes;
  Index tiles = 0, columns = 1;
  /// The side of the square of voxels that one pixel averages.
  Index shrink = 0;
  Index tile_width = 0, tile_height = 0;

  Mosaic(const GridShape& matrix, Index frames)
      : planes(central_planes(matrix)), tiles(std::min(frames, max_frames)) {
    do {
      ++shrink;
      tile_width = tile_height = 0;
      for (const Plane& plane : planes) {
        tile_width += ceil_div(plane.width, shrink);
        tile_height = std::max(tile_height, ceil_div(plane.height, shrink));
      }
      for (columns = 1; columns < tiles && width() < height();) ++columns;
    } while (std::max(width(), height()) > max_side);
  }

  Index width() const { return columns * tile_width; }
  Index height() const { return ceil_div(tiles, columns) * tile_height; }
};

/// Values that are not finite count as zero.
float mean_magnitude(const std::complex<float>* image, const Plane& plane, Index column, Index row,
                     Index side) {
  double sum = 0;
  double count = 0;
  for (Index v = row * side; v < std::min((row + 1) * side, plane.height); ++v) {
    for (Index u = column * side; u < std::min((column + 1) * side, plane.width); ++u, ++count) {
      const float magnitude = std::abs(image[plane.offset(u, v)]);
      if (std::isfinite(magnitude)) sum += magnitude;
    }
  }
  return static_cast<float>(sum / count);
}

std::vector<float> fill_mosaic(const Mosaic& mosaic, const mri::Images& images, Index frames) {
  std::vector<float> magnitudes(mosaic.width() * mosaic.height(), 0);
  for (Index tile = 0; tile < mosaic.tiles; ++tile) {
    // Evenly spaced, from the first frame to the last.
    const Index frame = tile * (frames - 1) / std::max<Index>(mosaic.tiles - 1, 1);
    const std::complex<float>* image = images.values.data() + frame * images.matrix.count();
    Index left = tile % mosaic.columns * mosaic.tile_width;
    for (const Plane& plane : mosaic.planes) {
      const Index width = ceil_div(plane.width, mosaic.shrink);
      const Index height = ceil_div(plane.height, mosaic.shrink);
      const Index top = tile / mosaic.columns * mosaic.tile_height + (mosaic.tile_height - height) / 2;
      for (Index row = 0; row < height; ++row) {
        for (Index column = 0; column < width; ++column) {
          magnitudes[(top + row) * mosaic.width() + left + column] =
              mean_magnitude(image, plane, column, row, mosaic.shrink);
        }
      }
      left += width;
    }
  }
  return magnitudes;
}

/// A high quantile of what is not zero, so that neither a few bright voxels nor an empty border set it.
double white_level(const std::vector<float>& magnitudes) {
  std::vector<float> lit;
  std::copy_if(magnitudes.begin(), magnitudes.end(), std::back_inserter(lit), [](float m) { return m > 0; });
  if (lit.empty()) return 1;
  const auto quantile = lit.begin() + static_cast<Index>(white_quantile * static_cast<double>(lit.size()));
  std::nth_element(lit.begin(), quantile, lit.end());
  return *quantile;
}

}  // namespace

GreyPicture draw_magnitude(const mri::Images& images) {
  const Index frames = images.values.size() / images.matrix.count();
  const Mosaic mosaic(images.matrix, frames);
  const std::vector<float> magnitudes = fill_mosaic(mosaic, images, frames);
  const double white = white_level(magnitudes);

  const Index zoom = ceil_div(comfortable_side, std::max(mosaic.width(), mosaic.height()));
  GreyPicture picture{.width = mosaic.width() * zoom, .height = mosaic.height() * zoom};
  picture.pixels.reserve(picture.width * picture.height);
  for (Index row = 0; row < picture.height; ++row) {
    for (Index column = 0; column < mosaic.width(); ++column) {
      const double level = std::min(magnitudes[row / zoom * mosaic.width() + column] / white, 1.0);
      picture.pixels.insert(picture.pixels.end(), zoom, static_cast<std::uint8_t>(std::lround(255 * level)));
    }
  }
  return picture;
}

}  // namespace gridkeel::io

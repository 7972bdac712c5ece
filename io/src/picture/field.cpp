#include <algorithm>
#include <cmath>
#include <utility>

#include "gridkeel/io/picture.hpp"
#include "messages.hpp"
#include "picture/colour_map.hpp"
#include "picture/planes.hpp"

namespace gridkeel::io {
namespace {

constexpr Index gap = 8;
constexpr Colour background{128, 128, 128};
constexpr Colour not_finite{0, 0, 0};
/// A sign whose values stay below this share of the other's would not show, and is often rounding error.
constexpr double visible_share = 1.0 / 256;

void check_field(const Field& field) {
  if (field.shape.rank() == 0) refuse("the field has no shape");
  if (field.values.size() != field.shape.count()) {
    refuse("the field has {}, but its shape {} needs {}", counted(field.values.size(), "value"),
           to_string(field.shape), field.shape.count());
  }
  for (const double spacing : field.spacing) {
    if (!(spacing > 0 && std::isfinite(spacing))) refuse("the spacing {} is not a positive number", spacing);
  }
}

ColourScale choose_scale(const Field& field, const std::vector<Plane>& planes) {
  double low = INFINITY;
  double high = -INFINITY;
  for (const Plane& plane : planes) {
    for (Index row = 0; row < plane.height; ++row) {
      for (Index column = 0; column < plane.width; ++column) {
        const double value = field.values[plane.offset(column, row)];
        if (!std::isfinite(value)) continue;
        low = std::min(low, value);
        high = std::max(high, value);
      }
    }
  }
  if (low > high) return {};
  const double reach = std::max(-low, high);
  if (std::min(-low, high) > visible_share * reach) return {-reach, reach, true};
  return {low, high, false};
}

/// From 0 to 1 along the scale, or NaN.
double position(const ColourScale& scale, double value) {
  if (!std::isfinite(value)) return NAN;
  // In halves, since the whole range may overflow.
  const double half_range = scale.high / 2 - scale.low / 2;
  return half_range == 0 ? 0.5 : (value / 2 - scale.low / 2) / half_range;
}

/// The pixels along each axis. The shortest side of a cell gets a whole number of them, if there is room.
std::array<Index, 3> pixel_counts(const Field& field, const std::vector<Plane>& planes) {
  const int axes = planes.size() == 1 ? 2 : 3;
  const double finest = *std::min_element(field.spacing.begin(), field.spacing.begin() + axes);
  constexpr double most_stretch = 1e100;  // Keeps the lengths finite.
  std::array<double, 3> lengths{};
  for (int axis = 0; axis < axes; ++axis) {
    lengths[axis] = field.shape[axis] * std::min(field.spacing[axis] / finest, most_stretch);
  }
  const double longest = std::ranges::max(lengths);
  double width = 0;
  for (const Plane& plane : planes) width += lengths[plane.column_axis];
  // Rounding may add a pixel to each of several planes.
  const double room = max_side - (std::ssize(planes) - 1) * (gap + 2);
  const double zoom = std::min(std::ceil(comfortable_side / longest), room / std::max(width, longest));

  std::array<Index, 3> pixels{};
  for (int axis = 0; axis < axes; ++axis)
    pixels[axis] = std::max<Index>(std::llround(lengths[axis] * zoom), 1);
  return pixels;
}

/// The first cell that a pixel shows, and the one after its last.
std::pair<Index, Index> cells_under(Index pixel, Index pixels, Index cells) {
  if (pixels < cells) return {pixel * cells / pixels, (pixel + 1) * cells / pixels};
  const Index at_centre = (2 * pixel + 1) * cells / (2 * pixels);
  return {at_centre, at_centre + 1};
}

ColourPicture draw_plane(const Field& field, const Plane& plane, const ColourScale& scale, Index width,
                         Index height) {
  const auto colour_at = scale.diverging ? diverging_colour : sequential_colour;
  ColourPicture picture{width, height};
  picture.pixels.reserve(width * height);
  for (Index y = 0; y < height; ++y) {
    const auto [top, bottom] = cells_under(y, height, plane.height);
    for (Index x = 0; x < width; ++x) {
      const auto [left, right] = cells_under(x, width, plane.width);
      double sum = 0;
      for (Index row = top; row < bottom; ++row) {
        for (Index column = left; column < right; ++column)
          sum += position(scale, field.values[plane.offset(column, row)]);
      }
      picture.pixels.push_back(std::isnan(sum) ? not_finite
                                               : colour_at(sum / ((bottom - top) * (right - left))));
    }
  }
  return picture;
}

ColourPicture side_by_side(const std::vector<ColourPicture>& parts) {
  ColourPicture whole{.width = -gap};
  for (const ColourPicture& part : parts) {
    whole.width += part.width + gap;
    whole.height = std::max(whole.height, part.height);
  }
  whole.pixels.assign(whole.width * whole.height, background);
  Index left = 0;
  for (const ColourPicture& part : parts) {
    const Index top = (whole.height - part.height) / 2;
    for (Index row = 0; row < part.height; ++row) {
      std::copy_n(&part.pixels[row * part.width], part.width,
                  &whole.pixels[(top + row) * whole.width + left]);
    }
    left += part.width + gap;
  }
  return whole;
}

}  // namespace

ColourScale write_picture(const std::filesystem::path& path, const Field& field) {
  about_file(path, [&] {
    if (lower_case(path.extension().string()) != ".png") refuse("the name must end in .png");
    check_field(field);
  });
  const std::vector<Plane> planes = central_planes(field.shape);
  const ColourScale scale = choose_scale(field, planes);
  const std::array<Index, 3> pixels = pixel_counts(field, planes);
  std::vector<ColourPicture> parts;
  parts.reserve(planes.size());
  for (const Plane& plane : planes) {
    parts.push_back(draw_plane(field, plane, scale, pixels[plane.column_axis], pixels[plane.row_axis]));
  }
  write_png(path, side_by_side(parts));
  return scale;
}

}  // namespace gridkeel::io

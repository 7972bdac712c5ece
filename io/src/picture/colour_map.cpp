#include "picture/colour_map.hpp"

#include <algorithm>
#include <cmath>

namespace gridkeel::io {
namespace {

using Stops = std::array<Colour, 9>;

// Equal steps of Oklab's lightness, so that equal steps in the field look equal, also without colour vision.
constexpr Stops sequential{{{48, 18, 83},
                            {44, 50, 116},
                            {18, 83, 141},
                            {8, 115, 146},
                            {12, 146, 153},
                            {13, 178, 150},
                            {99, 204, 131},
                            {178, 223, 104},
                            {255, 235, 78}}};
constexpr Stops diverging{{{29, 62, 153},
                           {45, 106, 208},
                           {88, 156, 240},
                           {158, 203, 250},
                           {245, 245, 245},
                           {245, 181, 158},
                           {228, 118, 90},
                           {190, 59, 48},
                           {136, 10, 30}}};

Colour between(const Stops& stops, double position) {
  const double steps = std::clamp(position, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(steps), stops.size() - 2);
  Colour colour{};
  for (std::size_t part = 0; part < colour.size(); ++part) {
    const double level = std::lerp(stops[below][part], stops[below + 1][part], steps - below);
    colour[part] = static_cast<std::uint8_t>(std::lround(level));
  }
  return colour;
}

}  // namespace

Colour sequential_colour(double position) { return between(sequential, position); }

Colour diverging_colour(double position) { return between(diverging, position); }

}  // namespace gridkeel::io

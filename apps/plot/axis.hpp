#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gridkeel::apps {

enum class Scale : std::uint8_t {
  linear,
  count,  ///< Linear, with ticks at whole numbers alone.
  log,
};

/// A range between round numbers, and its ticks.
class Axis {
 public:
  struct Tick {
    double position;
    std::string label;
  };

  /// Holds all of `values` that the scale can show.
  Axis(Scale scale, const std::vector<double>& values);

  /// From 0 at the low end to 1 at the high end. What lies beyond, as 0 does on a log scale, is at the end.
  double position(double value) const;
  std::vector<Tick> ticks() const;

 private:
  double scaled(double value) const;

  Scale scale_;
  // In decades on a log scale.
  double low_, high_, step_;
};

}  // namespace gridkeel::apps

#include "plot/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gridkeel::apps {
namespace {

constexpr double most_intervals = 10;

/// The least of 1, 2 or 5 times a power of ten that is no less than `step`.
double round_step(double step) {
  const double power = std::pow(10.0, std::floor(std::log10(step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= step) return factor * power;
  }
  return 10 * power;
}

}  // namespace

Axis::Axis(Scale scale, const std::vector<double>& values) : scale_(scale) {
  double low = INFINITY;
  double high = -INFINITY;
  for (const double value : values) {
    if (!std::isfinite(scaled(value))) continue;
    low = std::min(low, scaled(value));
    high = std::max(high, scaled(value));
  }
  if (low > high) low = high = 0;
  if (low == high) high += scale == Scale::linear && low != 0 ? std::abs(low) : 1;
  step_ = round_step(high / most_intervals - low / most_intervals);
  if (scale != Scale::linear) step_ = std::max(step_, 1.0);
  low_ = std::floor(low / step_) * step_;
  high_ = std::ceil(high / step_) * step_;
}

double Axis::scaled(double value) const {
  return scale_ == Scale::log ? std::log10(std::max(value, 0.0)) : value;
}

double Axis::position(double value) const {
  return std::clamp((scaled(value) - low_) / (high_ - low_), 0.0, 1.0);
}

std::vector<Axis::Tick> Axis::ticks() const {
  const double intervals = std::round((high_ - low_) / step_);
  const double first = std::round(low_ / step_);
  std::vector<Tick> ticks;
  for (int i = 0; i <= intervals; ++i) {
    const double value = (first + i) * step_;
    const std::string decade = value == 0 ? "1" : fmt::format("1e{:.0f}", value);
    ticks.push_back({i / intervals, scale_ == Scale::log ? decade : fmt::format("{:.9g}", value)});
  }
  return ticks;
}

}  // namespace gridkeel::apps

#pragma once

#include <algorithm>
#include <cmath>

namespace gridkeel::apps {

/// The larger of two errors. Unlike std::max, it keeps a NaN.
inline double worse(double a, double b) { return std::isnan(b) ? b : std::max(a, b); }

}  // namespace gridkeel::apps

#include "mri/trajectory_units.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <numbers>

#include "messages.hpp"
#include "storage.hpp"

namespace gridkeel::io {
namespace {

constexpr double pi = std::numbers::pi;

/// Gradient delays and rounding carry real trajectories this far past the edge.
constexpr double overshoot = 1.05;

/// The largest ratio, over the axes, of the trajectory's reach to N/2.
double share_of_matrix(const Extent& cycles, const GridShape& matrix) {
  double share = 0;
  for (int axis = 0; axis < cycles.columns; ++axis) {
    share = std::max(share, cycles.reach(axis) / edge_of_kspace(TrajectoryUnits::cycles, matrix[axis]));
  }
  return share;
}

/// Whether the matrix is so small that N/2 is near pi. Without one, the number of samples tells.
bool is_tiny(const Extent& extent, const std::optional<GridShape>& matrix) {
  constexpr Index tiny_side = 8;
  constexpr double max_oversampling = 8;
  if (matrix) return std::max({matrix->x(), matrix->y(), matrix->z()}) <= tiny_side;
  return static_cast<double>(extent.samples) <= max_oversampling * std::pow(tiny_side, extent.columns);
}

}  // namespace

double Extent::reach(int axis) const { return std::max(std::abs(lowest[axis]), std::abs(highest[axis])); }

double Extent::reach() const { return std::max({reach(0), reach(1), columns > 2 ? reach(2) : 0}); }

bool Extent::all_whole() const { return whole[0] && whole[1] && (columns < 3 || whole[2]); }

Extent measure_extent(const double* coordinates, Index samples, int columns, std::string_view what) {
  Extent extent{.samples = samples, .columns = columns};
  if (samples == 0) return extent;
  std::copy_n(coordinates, columns, extent.lowest.begin());
  extent.highest = extent.lowest;
  bool finite = true;
  std::mutex mutex;
  // A range stays in the cache while its columns are taken one by one.
  constexpr Index grain = Index{1} << 14;
  in_parallel(samples, grain, [&](Index begin, Index end) {
    for (int axis = 0; axis < columns; ++axis) {
      double lowest = std::numeric_limits<double>::max();
      double highest = -lowest;
      bool whole = true;
      bool all_finite = true;
      for (Index i = begin; i < end; ++i) {
        const double k = coordinates[i * columns + axis];
        lowest = std::min(lowest, k);
        highest = std::max(highest, k);
        whole = whole && k == std::floor(k);
        all_finite = all_finite && std::isfinite(k);
      }
      const std::lock_guard lock(mutex);
      extent.lowest[axis] = std::min(extent.lowest[axis], lowest);
      extent.highest[axis] = std::max(extent.highest[axis], highest);
      extent.whole[axis] = extent.whole[axis] && whole;
      finite = finite && all_finite;
    }
  });
  if (!finite) {
    const double* bad = std::find_if(coordinates, coordinates + samples * columns,
                                     [](double k) { return !std::isfinite(k); });
    refuse("{} is {} at sample {}", what, std::isnan(*bad) ? "NaN" : "Inf", (bad - coordinates) / columns);
  }
  return extent;
}

UnitsGuess guess_units(const Extent& extent, const std::optional<GridShape>& matrix) {
  using enum TrajectoryUnits;
  constexpr double max_normalized = 0.75;
  constexpr double min_radians = 0.45 * pi;
  constexpr double max_radians = 1.1 * pi;
  // Fewer samples than this need not come near the edge, so their range says little.
  constexpr Index telling_samples = 16;

  const double reach = extent.reach();
  if (extent.all_whole() || reach > max_radians) return {cycles};
  const TrajectoryUnits suggested = reach <= max_normalized ? normalized : radians;
  const double share = reach / edge_of_kspace(suggested, 1);
  if (std::abs(share - 1) <= 1e-3) return {suggested};

  const bool cycles_fit = !matrix || share_of_matrix(extent, *matrix) <= overshoot;
  if (cycles_fit && suggested == radians && is_tiny(extent, matrix)) return {cycles, share > 0.9};
  if (cycles_fit && extent.samples < telling_samples) return {cycles, true};
  if (suggested == radians && reach < min_radians) return {cycles, true};
  return {suggested, share < 0.75};
}

double edge_of_kspace(TrajectoryUnits units, Index size) {
  if (units == TrajectoryUnits::normalized) return 0.5;
  return units == TrajectoryUnits::radians ? pi : static_cast<double>(size) / 2;
}

std::string describe_units(TrajectoryUnits units) {
  if (units == TrajectoryUnits::normalized) return "normalized (-0.5 to 0.5)";
  return units == TrajectoryUnits::radians ? "radians (-pi to pi)" : "cycles per field of view";
}

std::optional<TrajectoryUnits> parse_units(std::string_view text) {
  const std::string word = keyword(text);
  if (word == "cycles" || word == "cycles/fov" || word == "cycles per field of view")
    return TrajectoryUnits::cycles;
  if (word == "normalized" || word == "normalised") return TrajectoryUnits::normalized;
  if (word == "radians" || word == "rad") return TrajectoryUnits::radians;
  return std::nullopt;
}

void warn_of_wrapping(const Extent& cycles, const GridShape& matrix, ScanFile& file) {
  for (int axis = 0; axis < cycles.columns; ++axis) {
    const double edge = edge_of_kspace(TrajectoryUnits::cycles, matrix[axis]);
    if (cycles.reach(axis) <= overshoot * edge) continue;
    file.warnings.push_back(fmt::format(
        "samples reach {:.6g} cycles along {}, beyond the {:g} of the matrix {}, and wrap around; check "
        "--matrix and --trajectory-units",
        cycles.reach(axis), "xyz"[axis], edge, to_string(matrix)));
    return;
  }
}

}  // namespace gridkeel::io

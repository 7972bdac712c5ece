#include "mri/espirit/calibration_region.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace gridkeel::mri {
namespace {

// Box sizes along an axis, where the matrix is that large.
constexpr Index good_size = 16;
constexpr Index fair_size = 12;
constexpr Index least_size = 6;

bool is_time(std::string_view axis) { return axis == "frame" || axis == "phase" || axis == "repetition"; }

/// `frame` with its index set to 0 along every axis whose name `ignore` passes.
template <class Ignore>
Index first_along(const Scan& scan, Index frame, Ignore ignore) {
  Index first = frame;
  Index stride = 1;
  for (auto axis = scan.axes.rbegin(); axis != scan.axes.rend(); stride *= axis++->size) {
    if (ignore(axis->name)) first -= frame / stride % axis->size * stride;
  }
  return first;
}

/// Where a Cartesian source has the most energy: a late echo or a phase ramp moves that away from k = 0.
Node echo_peak(const Scan& scan, const CalibrationSource& source) {
  const Index count = source.samples.kspace.size() / scan.coils;
  std::vector<double> energy(count);
  for (Index coil = 0; coil < scan.coils; ++coil) {
    for (Index i = 0; i < count; ++i) {
      const std::complex<double> value = source.samples.kspace[coil * count + i];
      if (source.uses(i)) energy[i] += value.real() * value.real() + value.imag() * value.imag();
    }
  }
  const Index strongest = std::max_element(energy.begin(), energy.end()) - energy.begin();
  Node peak{};
  for (int axis = 0; axis < scan.matrix.rank(); ++axis) {
    const auto half = static_cast<double>(scan.matrix[axis]) / 2;
    peak[axis] =
        std::lrint(std::clamp(source.samples.trajectory[strongest * scan.matrix.rank() + axis], -half, half));
  }
  return peak;
}

std::optional<CalibrationRegion> region_of(const Scan& scan, std::vector<CalibrationSource> sources) {
  const Coverage central(scan.matrix, {}, sources);
  const auto box = central.largest_box();
  if (!box) return std::nullopt;
  CalibrationRegion region{std::move(sources), *box, central.cartesian()};
  if (!region.cartesian || !box->reaches(least_size, scan.matrix)) return region;

  constexpr Index near = 2;
  const Node peak = echo_peak(scan, region.sources.front());
  if (std::all_of(peak.begin(), peak.end(), [](Index k) { return std::abs(k) <= near; })) return region;
  const Coverage around_peak(scan.matrix, peak, region.sources);
  const auto moved = around_peak.largest_box();
  if (moved && around_peak.cartesian() &&
      (moved->reaches(fair_size, scan.matrix) || moved->shape.count() >= box->shape.count())) {
    region.box = *moved;
  }
  for (int axis = 0; axis < scan.matrix.rank(); ++axis) {
    if (scan.matrix[axis] > good_size && 4 * std::abs(peak[axis]) > scan.matrix[axis])
      region.far_from_centre = true;
  }
  return region;
}

bool is_larger(const std::optional<CalibrationRegion>& a, const std::optional<CalibrationRegion>& b) {
  return a && (!b || a->box.shape.count() > b->box.shape.count());
}

}  // namespace

Index slice_of(const Scan& scan, Index frame) {
  return first_along(scan, frame, [](std::string_view axis) {
    return is_time(axis) || axis == "contrast" || axis == "echo" || axis == "set";
  });
}

std::optional<CalibrationRegion> CalibrationFinder::find(Index frame) {
  std::optional<CalibrationRegion> region = find_among({frame});
  if (!region || !region->box.reaches(fair_size, scan_.matrix)) {
    if (const auto& pooled = find_pooled(frame); is_larger(pooled, region)) region = pooled;
  }
  if (!region || (region->cartesian && !region->box.reaches(least_size, scan_.matrix))) return std::nullopt;
  if (!region->cartesian && !region->box.reaches(fair_size, scan_.matrix)) {
    region->box = box_around({}, fair_size, scan_.matrix);
    region->sparse = true;
  }
  return region;
}

// Calibration samples alone are best: they may come from a separate scan, with another contrast.
std::optional<CalibrationRegion> CalibrationFinder::find_among(const std::vector<Index>& frames) const {
  std::vector<CalibrationSource> sources;
  for (const Index frame : frames) {
    const Samples& calibration = scan_.frames[frame].calibration;
    if (!calibration.kspace.empty()) sources.push_back({calibration});
  }
  std::optional<CalibrationRegion> alone = region_of(scan_, sources);
  if (alone && alone->box.reaches(good_size, scan_.matrix)) return alone;
  for (const Index frame : frames)
    sources.push_back({scan_.frames[frame].samples, scan_.frames[frame].weights});
  std::optional<CalibrationRegion> with_image_samples = region_of(scan_, std::move(sources));
  return is_larger(with_image_samples, alone) ? with_image_samples : alone;
}

const std::optional<CalibrationRegion>& CalibrationFinder::find_pooled(Index frame) {
  const Index series = first_along(scan_, frame, is_time);
  const auto [entry, is_new] = pooled_.try_emplace(series);
  if (!is_new) return entry->second;
  std::vector<Index> frames;
  for (Index other = series; other < std::ssize(scan_.frames); ++other) {
    if (first_along(scan_, other, is_time) == series) frames.push_back(other);
  }
  if (frames.size() > 1) entry->second = find_among(frames);
  if (entry->second) entry->second->pooled = true;
  return entry->second;
}

}  // namespace gridkeel::mri

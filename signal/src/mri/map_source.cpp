#include "mri/map_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "gridkeel/core/error.hpp"
#include "mri/espirit/calibration_data.hpp"
#include "mri/espirit/eigenmaps.hpp"

namespace gridkeel::mri {

MapSource::MapSource(Device device, const Scan& scan, HostValues whitening, Remarks& remarks)
    : device_(std::move(device)), scan_(scan), whitening_(std::move(whitening)), remarks_(remarks) {}

void MapSource::refuse_missing_centre() {
  throw InvalidArgument(
      "there are no coil maps, and the centre of k-space is not fully sampled, so they cannot be estimated; "
      "supply maps, or use gridding");
}

CoilArrays* MapSource::maps_for(Index frame, const MemoryPlan& memory) {
  const HostValues& given = scan_.frames[frame].maps;
  if (!given.empty()) {
    remarks_.note("coil maps: as given");
    if (!holds({given.data()})) keep(whitened(given), memory);
  } else if (scan_.coils == 1) {
    if (!holds({nullptr})) keep(std::vector<HostValue>(scan_.matrix.count(), 1), memory);
  } else {
    return estimate(frame, memory);
  }
  return &*maps_;
}

CoilArrays* MapSource::estimate(Index frame, const MemoryPlan& memory) {
  const auto region = find_calibration_region(scan_, frame);
  if (!region) return nullptr;
  Key key;
  for (const Samples& source : region->sources) key.push_back(source.kspace.data());
  if (holds(std::move(key))) return &*maps_;

  const HostValues data = whitened(calibration_data(device_, scan_, *region, memory));
  if (std::all_of(data.begin(), data.end(), [](HostValue value) { return value == HostValue{}; }))
    return nullptr;
  const EspiritKernel kernel = fit_espirit_kernel({data.begin(), data.end()}, region->box.shape);
  const Eigenmaps eigenmaps(device_, scan_.matrix, kernel, phase_reference(frame, kernel));
  if (!eigenmaps.found_signal()) return nullptr;
  if (!std::exchange(described_, true)) {
    remarks_.note(fmt::format("coil maps: estimated by ESPIRiT from the central {} of k-space{}",
                              to_string(region->box.shape),
                              region->sources.size() > 2 ? ", pooled over frames" : ""));
  }
  if (region->sparse)
    remarks_.warn("the centre of k-space is thinly sampled, so the estimated maps may be poor");

  const Index voxels = scan_.matrix.count();
  Buffer<Value> evaluated(device_, memory.coil_by_coil ? voxels : scan_.coils * voxels);
  if (!memory.coil_by_coil) {
    eigenmaps.evaluate(0, evaluated);
    return &maps_.emplace(CoilArrays::own(device_, std::move(evaluated), scan_.coils));
  }
  std::vector<HostValue> maps(scan_.coils * voxels);
  for (Index coil = 0; coil < scan_.coils; ++coil) {
    eigenmaps.evaluate(coil, evaluated);
    download(device_, evaluated, std::span(maps).subspan(coil * voxels, voxels));
  }
  keep(std::move(maps), memory);
  return &*maps_;
}

void MapSource::release() { maps_.reset(); }

bool MapSource::holds(Key key) {
  if (maps_ && key == key_) return true;
  release();
  key_ = std::move(key);
  ++generation_;
  return false;
}

void MapSource::keep(const HostValues& maps, const MemoryPlan& memory) {
  maps_ = memory.coil_by_coil ? CoilArrays::stream(device_, maps, scan_.coils)
                              : CoilArrays::own(device_, upload(device_, maps), scan_.coils);
}

HostValues MapSource::whitened(const HostValues& values) const {
  return whitening_.empty() ? values : mix_coils(device_, whitening_, scan_.coils, values);
}

// The strongest virtual coil of a slice's first frame. Sharing it keeps the phase between echoes and frames.
const std::vector<HostValue>& MapSource::phase_reference(Index frame, const EspiritKernel& kernel) {
  std::vector<HostValue>& reference = phase_references_[slice_of(scan_, frame)];
  if (!reference.empty()) return reference;
  reference.assign(kernel.basis.begin(), kernel.basis.begin() + kernel.coils);
  // Its own phase is free too: make its first large weight real. A unit vector has one this large.
  const float large = 0.4F / static_cast<float>(kernel.coils);
  const HostValue anchor = *std::find_if(reference.begin(), reference.end(),
                                         [&](HostValue weight) { return std::norm(weight) > large; });
  for (HostValue& weight : reference) weight *= std::conj(anchor) / std::abs(anchor);
  return reference;
}

}  // namespace gridkeel::mri

#include "mri/espirit/subspace.hpp"

#include <algorithm>

#include "mri/coil_algebra.hpp"

namespace gridkeel::mri {
namespace {

struct Position {
  Index x, y, z;

  Position(const GridShape& shape, Index offset)
      : x(offset % shape.x()), y(offset / shape.x() % shape.y()), z(offset / shape.x() / shape.y()) {}
};

void normalise(std::vector<HostValue>& data) {
  float largest = 0;
  for (const HostValue value : data) largest = std::max(largest, std::abs(value));
  for (HostValue& value : data) value /= largest;
}

/// basis^H data.
std::vector<HostValue> to_virtual_coils(const EspiritKernel& kernel, const std::vector<HostValue>& data) {
  const Index nodes = static_cast<Index>(data.size()) / kernel.coils;
  std::vector<HostValue> projected(kernel.virtual_coils * nodes);
  for (Index v = 0; v < kernel.virtual_coils; ++v) {
    for (Index coil = 0; coil < kernel.coils; ++coil) {
      const HostValue weight = std::conj(kernel.basis[v * kernel.coils + coil]);
      for (Index node = 0; node < nodes; ++node)
        projected[v * nodes + node] += weight * data[coil * nodes + node];
    }
  }
  return projected;
}

/// [(coil, position in the patch), place of the patch in the box].
std::vector<HostValue> patches_of(const std::vector<HostValue>& data, const GridShape& box,
                                  const GridShape& patch) {
  const auto places = GridShape::generate(box.rank(), [&](int axis) { return box[axis] - patch[axis] + 1; });
  const Index coils = static_cast<Index>(data.size()) / box.count();
  std::vector<HostValue> patches;
  patches.reserve(coils * patch.count() * places.count());
  for (Index row = 0; row < coils * patch.count(); ++row) {
    const Position p(patch, row % patch.count());
    for (Index place = 0; place < places.count(); ++place) {
      const Position r(places, place);
      patches.push_back(
          data[row / patch.count() * box.count() + box.offset(r.x + p.x, r.y + p.y, r.z + p.z)]);
    }
  }
  return patches;
}

/// Signal takes up to about twice `patch_size` components. Where there are many more, the median is noise,
/// and noise reaches no further than 2.86^2 times that (Gavish and Donoho 2014).
std::size_t count_above_noise(const std::vector<double>& energies, Index patch_size) {
  constexpr double noise_reach = 2.86 * 2.86;
  constexpr double surely_signal = 0.01;
  const std::size_t median = std::max<std::size_t>(energies.size() / 2, 2 * patch_size);
  if (median >= energies.size()) return energies.size();
  const double threshold = std::min(noise_reach * energies[median], surely_signal * energies.front());
  return std::count_if(energies.begin(), energies.end(), [&](double energy) { return energy >= threshold; });
}

std::vector<HostValue> sum_by_lag(const std::vector<HostValue>& projector, const GridShape& patch,
                                  const GridShape& lags, Index coils) {
  const Index size = coils * patch.count();
  std::vector<HostValue> sums(lags.count() * coils * coils);
  for (Index row = 0; row < size; ++row) {
    const Position p(patch, row % patch.count());
    for (Index position = 0; position < patch.count(); ++position) {
      const Position q(patch, position);
      const Index lag =
          lags.offset(p.x - q.x + lags.x() / 2, p.y - q.y + lags.y() / 2, p.z - q.z + lags.z() / 2);
      for (Index coil = 0; coil < coils; ++coil) {
        sums[(lag * coils + row / patch.count()) * coils + coil] +=
            projector[row * size + coil * patch.count() + position] / static_cast<float>(patch.count());
      }
    }
  }
  return sums;
}

}  // namespace

EspiritKernel fit_espirit_kernel(std::vector<HostValue> data, const GridShape& box) {
  // The decomposition's time grows as the cube of (virtual coils times patch positions), so 3-D takes fewer.
  const Index patch_length = box.rank() == 2 ? 6 : 4;
  const Index most_coils = box.rank() == 2 ? max_virtual_coils : max_virtual_coils / 2;
  // Shares of the largest energy below which a component of the coils, or of the patches, is left out.
  constexpr double coil_floor = 1e-6;
  constexpr double patch_floor = 2e-4;

  normalise(data);
  EspiritKernel kernel{.coils = static_cast<Index>(data.size()) / box.count()};
  kernel.basis = left_singular_vectors(data, kernel.coils, coil_floor).vectors;
  kernel.virtual_coils = std::min(static_cast<Index>(kernel.basis.size()) / kernel.coils, most_coils);
  kernel.basis.resize(kernel.virtual_coils * kernel.coils);

  const auto patch =
      GridShape::generate(box.rank(), [&](int axis) { return std::min(patch_length, (box[axis] + 1) / 2); });
  const Index size = kernel.virtual_coils * patch.count();
  SingularVectors signal =
      left_singular_vectors(patches_of(to_virtual_coils(kernel, data), box, patch), size, patch_floor);
  signal.vectors.resize(
      std::min(signal.vectors.size(), count_above_noise(signal.energies, patch.count()) * size));
  kernel.lags = GridShape::generate(box.rank(), [&](int axis) { return 2 * patch[axis] - 1; });
  kernel.coefficients =
      sum_by_lag(projector_onto(signal.vectors, size), patch, kernel.lags, kernel.virtual_coils);
  return kernel;
}

}  // namespace gridkeel::mri

#include "mri/espirit/mask_check.hpp"

#include <cmath>
#include <numbers>

#include "gridkeel/core/fft.hpp"

namespace gridkeel::mri {
namespace {

Index index_along(const GridShape& shape, Index offset, int axis) {
  for (int faster = 0; faster < axis; ++faster) offset /= shape[faster];
  return offset % shape[axis];
}

/// A sine window, so that bright edges do not ring into the background.
float taper(const GridShape& box, Index node) {
  double weight = 1;
  for (int axis = 0; axis < box.rank(); ++axis) {
    weight *= std::sin(std::numbers::pi * static_cast<double>(index_along(box, node, axis) + 1) /
                       static_cast<double>(box[axis] + 1));
  }
  return static_cast<float>(weight);
}

/// The offset of the coarse node that is nearest to a pixel of the box's FFT, whose pixel 0 is the image's
/// centre.
Index nearest_node(const GridShape& box, const GridShape& coarse, Index pixel) {
  Index node = 0;
  for (int axis = box.rank() - 1; axis >= 0; --axis) {
    const Index from_edge = (index_along(box, pixel, axis) + box[axis] / 2) % box[axis];
    const double position =
        (static_cast<double>(from_edge) + (box[axis] % 2 == 0 ? 0 : 0.5)) / static_cast<double>(box[axis]);
    node = node * coarse[axis] + static_cast<Index>(position * static_cast<double>(coarse[axis]));
  }
  return node;
}

}  // namespace

double share_of_signal_masked(const Device& device, const std::vector<HostValue>& data, const GridShape& box,
                              const Eigenmaps& eigenmaps, double threshold) {
  std::vector<HostValue> images = data;
  for (Index node = 0; node < box.count(); ++node) {
    const float weight = taper(box, node) / static_cast<float>(box.count());
    for (Index i = node; i < std::ssize(images); i += box.count()) images[i] *= weight;
  }
  Buffer<Value> transformed = upload(device, images);
  Fft<float>(device, box).backward(transformed);
  download(device, transformed, images);

  const std::vector<float> eigenvalues = eigenmaps.eigenvalues();
  double masked = 0;
  double total = 0;
  for (Index pixel = 0; pixel < box.count(); ++pixel) {
    double energy = 0;
    for (Index i = pixel; i < std::ssize(images); i += box.count())
      energy += std::norm(std::complex<double>(images[i]));
    total += energy;
    if (eigenvalues[nearest_node(box, eigenmaps.coarse_grid(), pixel)] < threshold) masked += energy;
  }
  return masked / total;
}

}  // namespace gridkeel::mri

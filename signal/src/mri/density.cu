#include <algorithm>
#include <cmath>

#include "gridkeel/core/launch.cuh"
#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/signal/mri/density.hpp"
#include "mri/cartesian.hpp"
#include "nufft/gridder.hpp"
#include "points.hpp"

namespace gridkeel::mri {
namespace {

struct DivideByDensity {
  Span<const Value> density;
  Span<Value> weights;
  GK_HD void operator()(Index i) const { weights[i].re /= density[i].re; }
};

struct ScaledRealPart {
  float factor;
  Span<const Value> values;
  Span<float> parts;
  GK_HD void operator()(Index i) const { parts[i] = factor * values[i].re; }
};

}  // namespace

Buffer<float> density_weights(const Device& device, const GridShape& matrix, Span<const double> trajectory) {
  const Index samples = signal::count_points(device, matrix, trajectory);
  if (is_cartesian(device, trajectory))
    return CartesianSampling(device, matrix, trajectory).density_weights();

  // A window wide enough that samples at Nyquist's spacing look uniform through it.
  constexpr int width = 4;
  constexpr double oversampling = 1.5;
  constexpr int iterations = 20;
  // No FFT follows, so the grid keeps that ratio even on a thin axis.
  const auto cells = GridShape::generate(matrix.rank(), [&](int axis) {
    return std::max<Index>(static_cast<Index>(std::ceil(oversampling * static_cast<double>(matrix[axis]))),
                           width);
  });
  const signal::NufftDesign design{{width, oversampling}, cells};
  Buffer<Value> grid(device, design.grid.count());
  signal::Gridder<float> gridder(device, matrix, design, trajectory);
  Buffer<Value> weights(device, samples);
  Buffer<Value> density(device, samples);
  fill(device, 1.0F, weights);
  // w = w / (w convolved twice with the window), until that is 1 at every sample.
  for (int iteration = 0; iteration < iterations; ++iteration) {
    gridder.spread(weights, grid);
    gridder.interpolate(grid, density);
    for_each(device, samples, DivideByDensity{density, weights});
  }
  // Then the weights in one cell add up to 1 / (the window's integral)^2.
  const double to_share =
      std::pow(design.window.transform(0), 2 * matrix.rank()) / static_cast<double>(grid.size());
  Buffer<float> shares(device, samples);
  for_each(device, samples, ScaledRealPart{static_cast<float>(to_share), weights, shares});
  return shares;
}

}  // namespace gridkeel::mri

#include <algorithm>

#include "exact/factored_sum.hpp"
#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/launch.cuh"
#include "gridkeel/signal/exact_adjoint.hpp"
#include "points.hpp"

namespace gridkeel::signal {
namespace {

using detail::phasor;

struct FillTable {
  FactoredSum sum;
  Index first_sample;
  Span<const double> points;
  Span<const Complex<float>> values;

  /// k / N, with whole periods removed exactly.
  GK_HD double turns_per_voxel(Index sample, int axis) const {
    if (axis >= sum.shape.rank()) return 0;
    const auto period = static_cast<double>(sum.shape[axis]);
    const double k = points[sample * sum.shape.rank() + axis];
    return (std::fabs(k) < period ? k : std::fmod(k, period)) / period;
  }

  GK_HD double turns_at(Index sample, int axis, Index voxel) const {
    const Index centre = sum.shape[axis] / 2;
    return turns_per_voxel(sample, axis) * static_cast<double>(voxel - centre);
  }

  GK_HD void operator()(Index entry, Index sample_in_run, Index /*z*/) const {
    const GridShape& shape = sum.shape;
    const Index sample = first_sample + sample_in_run;
    // An even row's middle lies half a voxel before its centre; the plane's factor makes up for that.
    const double half_voxel = shape.x() % 2 == 0 ? 0.5 : 0;
    const Index plane = entry - sum.columns - shape.y();
    Complex<float>& factor = sum.table[sample_in_run * sum.pitch() + entry];
    if (entry < sum.columns) {
      factor = phasor<float>(turns_per_voxel(sample, 0) * (static_cast<double>(entry) + half_voxel));
    } else if (plane < 0) {
      factor = phasor<float>(turns_at(sample, 1, entry - sum.columns));
    } else {
      const Complex<float> value = values[plane / shape.z() * (points.size() / shape.rank()) + sample];
      factor = value * phasor<float>(turns_at(sample, 2, plane % shape.z()) -
                                     turns_per_voxel(sample, 0) * half_voxel);
    }
  }
};

void add_factored_sum(const Device& device, const FactoredSum& sum) {
#if GRIDKEEL_HAS_CUDA
  if (device.backend() == Backend::cuda) return add_factored_sum_on_gpu(device, sum);
#endif
  add_factored_sum_on_cpu(device, sum);
}

}  // namespace

void exact_adjoint(const Device& device, const GridShape& shape, Span<const double> points,
                   Span<const Complex<float>> samples, Span<Complex<float>> images) {
  const Index count = count_points(device, shape, points);
  detail::check_span(device, images, "exact_adjoint: images");
  const Index arrays = detail::count_arrays(images.size(), shape.count(), "exact_adjoint: images");
  detail::check_span(device, samples, arrays * count, "exact_adjoint: samples");
  detail::check_disjoint(samples, images, "exact_adjoint: samples and images");
  set_zero(device, images);
  if (arrays == 0 || count == 0) return;

  constexpr Index multiple = FactoredSum::column_multiple;
  FactoredSum sum{shape, arrays * shape.z(), detail::ceil_div(shape.x(), 2 * multiple) * multiple, 0, {},
                  images};
  // Short runs keep the table in the cache and the rounding of float sums near 1e-6.
  constexpr Index longest_run = 1024;
  constexpr Index largest_table = Index{1} << 22;
  const Index run = std::clamp<Index>(largest_table / sum.pitch(), 1, std::min(longest_run, count));
  Buffer<Complex<float>> table(device, run * sum.pitch());
  sum.table = table;
  for (Index first = 0; first < count; first += run) {
    sum.samples = std::min(run, count - first);
    for_each(device, GridShape(sum.pitch(), sum.samples), FillTable{sum, first, points, samples});
    add_factored_sum(device, sum);
  }
}

}  // namespace gridkeel::signal

#include "gridkeel/core/error.hpp"
#include "gridkeel/core/reduce.cuh"
#include "gridkeel/core/sort.hpp"
#include "mri/cartesian.hpp"

namespace gridkeel::mri {
namespace {

struct IsFractional {
  Span<const double> coordinates;
  GK_HD int operator()(Index i) const { return coordinates[i] != std::rint(coordinates[i]) ? 1 : 0; }
};

struct FindNode {
  GridShape matrix;
  Span<const double> trajectory;
  Span<std::uint32_t> nodes, samples;

  GK_HD void operator()(Index sample) const {
    Index node = 0;
    for (int axis = matrix.rank() - 1; axis >= 0; --axis) {
      const double k =
          std::fmod(trajectory[sample * matrix.rank() + axis], static_cast<double>(matrix[axis]));
      node = node * matrix[axis] + detail::wrap(static_cast<Index>(k), matrix[axis]);
    }
    nodes[sample] = static_cast<std::uint32_t>(node);
    samples[sample] = static_cast<std::uint32_t>(sample);
  }
};

/// Calls visit(node, begin, end) once for each run of pairs with one node, so that sums have a fixed order.
template <class Visit>
struct EachRun {
  Span<const std::uint32_t> nodes;
  Visit visit;

  GK_HD void operator()(Index begin) const {
    if (begin > 0 && nodes[begin - 1] == nodes[begin]) return;
    Index end = begin + 1;
    while (end < nodes.size() && nodes[end] == nodes[begin]) ++end;
    visit(nodes[begin], begin, end);
  }
};

template <class Visit>
void for_each_run(const Device& device, Span<const std::uint32_t> nodes, const Visit& visit) {
  for_each(device, nodes.size(), EachRun<Visit>{nodes, visit});
}

struct PlaceSamples {
  GridShape matrix;
  Span<const std::uint32_t> order;
  Span<const Value> samples;
  Span<Value> grids;

  GK_HD void operator()(Index node, Index begin, Index end) const {
    // exp(-2 pi i k floor(N / 2) / N) moves the FFT's origin to the image's centre.
    double turns = 0;
    Index rest = node;
    for (int axis = 0; axis < matrix.rank(); ++axis) {
      const Index n = matrix[axis];
      turns -= static_cast<double>(rest % n * (n / 2) % n) / static_cast<double>(n);
      rest /= n;
    }
    const Complex<double> centring = detail::phasor<double>(turns);
    for (Index array = 0; array < grids.size() / matrix.count(); ++array) {
      Complex<double> sum = 0;
      for (Index i = begin; i < end; ++i) sum += detail::widen(samples[array * order.size() + order[i]]);
      grids[array * matrix.count() + node] = Value(centring * sum);
    }
  }
};

struct SumWeights {
  Span<const std::uint32_t> order;
  Span<const float> weights;
  Span<float> sums;

  GK_HD void operator()(Index node, Index begin, Index end) const {
    double sum = 0;
    for (Index i = begin; i < end; ++i) sum += weights.empty() ? 1.0F : weights[order[i]];
    sums[node] = static_cast<float>(sum);
  }
};

struct ShareNode {
  Index voxels;
  Span<const std::uint32_t> order;
  Span<float> weights;

  GK_HD void operator()(Index /*node*/, Index begin, Index end) const {
    const double share = 1 / (static_cast<double>(voxels) * static_cast<double>(end - begin));
    for (Index i = begin; i < end; ++i) weights[order[i]] = static_cast<float>(share);
  }
};

}  // namespace

bool is_cartesian(const Device& device, Span<const double> trajectory) {
  return transform_reduce(device, trajectory.size(), 0, Maximum{}, IsFractional{trajectory}) == 0;
}

CartesianSampling::CartesianSampling(const Device& device, const GridShape& matrix,
                                     Span<const double> trajectory)
    : device_(device),
      matrix_(matrix),
      nodes_(device, trajectory.size() / matrix.rank()),
      samples_(device, nodes_.size()),
      fft_(device, matrix) {
  if (matrix.count() > UINT32_MAX || nodes_.size() > UINT32_MAX) {
    throw InvalidArgument("a Cartesian frame takes under 2^32 voxels and samples, not " + to_string(matrix) +
                          " and " + std::to_string(nodes_.size()));
  }
  for_each(device, nodes_.size(), FindNode{matrix, trajectory, nodes_, samples_});
  sort_pairs(device, nodes_, samples_);
}

void CartesianSampling::adjoint(Span<const Value> samples, Span<Value> images) const {
  set_zero(device_, images);
  for_each_run(device_, nodes_, PlaceSamples{matrix_, samples_, samples, images});
  fft_.backward(images);
}

Buffer<float> CartesianSampling::weight_at_nodes(Span<const float> weights) const {
  Buffer<float> sums = zeros<float>(device_, matrix_.count());
  for_each_run(device_, nodes_, SumWeights{samples_, weights, sums});
  return sums;
}

Buffer<float> CartesianSampling::density_weights() const {
  Buffer<float> weights(device_, samples_.size());
  for_each_run(device_, nodes_, ShareNode{matrix_.count(), samples_, weights});
  return weights;
}

}  // namespace gridkeel::mri

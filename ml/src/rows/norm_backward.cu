#include "elementwise/fold.cuh"
#include "rows/for_each_row.cuh"
#include "rows/norm.hpp"
#include "rows/norm_parameters.hpp"
#include "rows/norm_statistics.hpp"
#include "tensor/copy.hpp"
#ifdef __CUDACC__
#include "cuda/rows/column_team.cuh"
#endif

namespace gridkeel::ml {
namespace {

/// Whether products that were summed before their scaling may have overflowed, or underflowed to any effect.
GK_HD bool may_have_left_range(float sum, float scale) {
  return !(std::fabs(sum) < INFINITY) || (scale > 0x1p12F && std::fabs(sum) < 0x1p-100F);
}

/// With z = standard(x) and g = weight y_gradient: x_gradient = scale (g - mean(g) - z mean(g z)). A column
/// team also sums the gradients by the weight and by the bias.
template <class Parameter>
struct NormSlopes {
  bool centres;
  float epsilon;
  Parameter weight;
  Rows x_gradient;
  Standardiser* kept;

  template <class Row>
  GK_HD void operator()(const Row& row) const {
    const auto weights = weight.source(row);
    const auto found = statistics_of(
        row, centres, epsilon,
        [](float d, float gradient, float w) { return Floats<4>{d, d * d, w * gradient, w * gradient * d}; },
        weights);
    const Standardiser standard = found.standard;
    if (kept != nullptr && row.leads()) kept[row.index()] = standard;
    if (!x_gradient && kept != nullptr) return;
    const float share = 1 / static_cast<float>(row.length()), mean = centres ? share * found.sums[2] : 0;
    float tilt = standard.scale * (share * found.sums[3]) + standard.shift * mean;
    if (may_have_left_range(found.sums[3], standard.scale))
      tilt = share *
             row.sum([&](float x, float gradient, float w) { return w * gradient * standard(x); }, weights);
    row.write(
        x_gradient,
        [&](float x, float gradient, float w) {
          const float z = standard(x);
          return Floats<3>{standard.scale * (w * gradient - mean - z * tilt), gradient * z, gradient};
        },
        weights);
  }
};

/// By the weight and by the bias.
struct ParameterSlopes {
  GK_HD Floats<2> operator()(float x, float gradient, float centre, float scale, float shift) const {
    return {gradient * Standardiser{centre, scale, shift}(x), gradient};
  }
};

/// One of the Standardisers' fields, in a shape that broadcasts to x's.
ConstTensorView field_of(const Device& device, const Buffer<Standardiser>& kept, int field,
                         const ConstTensorView& x, int axes) {
  std::vector<Index> extents = extents_of(x), strides(extents.size());
  Index stride = sizeof(Standardiser) / sizeof(float);
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    if (axis >= x.rank() - axes) extents[axis] = 1;
    strides[axis] = std::exchange(stride, stride * extents[axis]);
  }
  return {reinterpret_cast<const float*>(kept.data()) + field, ElementType::float32, device.space(), extents,
          strides};
}

struct BackwardRows {
  RowTensor x, y_gradient, x_gradient;
  LinedUp weight;
};

/// Returns false, with nothing done, unless the rows suit a GPU's column teams.
bool find_in_one_pass([[maybe_unused]] const Device& device, [[maybe_unused]] const Norm& norm,
                      [[maybe_unused]] BackwardRows& rows, [[maybe_unused]] const LayerGradients& gradients) {
#ifdef __CUDACC__
  constexpr Index least_rows = 32;
  const Rows &x = rows.x.rows(), &y_gradient = rows.y_gradient.rows(), &x_gradient = rows.x_gradient.rows();
  const Index bytes = rows.x.length() * bytes_of(x.type);
  if (device.backend() != Backend::cuda || norm.groups != 0 || !(gradients.weight || gradients.bias) ||
      rows.x.count() < least_rows || bytes % wide_bytes != 0 ||
      !(x.are_aligned() && y_gradient.are_aligned() && x_gradient.are_aligned() && rows.weight.is_aligned()))
    return false;
  const std::optional<TeamPlan> plan = TeamPlan::of_columns(device, bytes / wide_bytes, 2);
  if (!plan) return false;
  const RowJob<2, NormSlopes<ByColumn>> job{
      rows.x.count(),
      rows.x.length(),
      {x, y_gradient},
      {norm.centres, norm.epsilon, rows.weight.by_column(rows.x), x_gradient, nullptr}};
  const MaybeTensor sums[] = {gradients.weight, gradients.bias};
  with_layer_type(x.type, [&]<class T>(T) { run_in_column_teams<T>(device, *plan, job, sums); });
  return true;
#else
  return false;
#endif
}

void find_in_two_passes(const Device& device, const Norm& norm, const ConstTensorView& x,
                        const ConstTensorView& y_gradient, BackwardRows& rows,
                        const LayerGradients& gradients) {
  Buffer<Standardiser> kept;
  if (gradients.weight) kept = Buffer<Standardiser>(device, rows.x.count());
  const auto run = [&]<class Parameter>(const Parameter& weights) {
    with_layer_type(x.type(), [&]<class T>(T) {
      for_each_row<T>(
          device, rows.x.count(), rows.x.length(),
          NormSlopes<Parameter>{norm.centres, norm.epsilon, weights, rows.x_gradient.rows(), kept.data()},
          rows.x.rows(), rows.y_gradient.rows());
    });
  };
  norm.groups == 0 ? run(rows.weight.by_column(rows.x)) : run(rows.weight.by_channel(x));
  if (!gradients.weight) {
    if (gradients.bias) sum_into(device, y_gradient, *gradients.bias);
    return;
  }
  const auto field = [&](int number) { return field_of(device, kept, number, x, norm.axes); };
  with_layer_type(x.type(), [&]<class T>(T) {
    fold<Adding>(device, extents_of(x), ParameterSlopes{}, 1, {gradients.weight, gradients.bias}, as<T>(x),
                 as<T>(y_gradient), as<Level>(field(0)), as<Level>(field(1)), as<Level>(field(2)));
  });
}

}  // namespace

void normalize_backward(const Device& device, const Norm& norm, const ConstTensorView& x,
                        const ConstTensorView& y_gradient, const LayerGradients& gradients) {
  if (x.size() == 0 || !(gradients.x || gradients.weight)) {
    if (gradients.weight) fill(device, *gradients.weight, 0);
    if (gradients.bias) sum_into(device, y_gradient, *gradients.bias);
    return;
  }
  BackwardRows rows{RowTensor::input(device, x, norm.axes),
                    RowTensor::input(device, y_gradient, norm.axes),
                    RowTensor::output(device, gradients.x, norm.axes),
                    {device, norm.weight, 1}};
  if (!find_in_one_pass(device, norm, rows, gradients))
    find_in_two_passes(device, norm, x, y_gradient, rows, gradients);
  rows.x_gradient.deliver();
}

}  // namespace gridkeel::ml

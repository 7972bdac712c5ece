#include "elementwise/curves.hpp"
#include "elementwise/fold.cuh"
#include "rows/for_each_row.cuh"
#include "rows/norm.hpp"
#include "rows/norm_parameters.hpp"
#include "tensor/copy.hpp"

namespace gridkeel::ml {
namespace {

/// x - centre is exact near the mean, and `shift` makes up for the centre's rounding. So values near 1e4 with
/// a spread of 1 keep their digits.
struct Standardiser {
  float centre, scale, shift;

  GK_HD float operator()(float x) const { return (x - centre) * scale + shift; }
};

/// The variance is mean((x - centre)^2) - mean(x - centre)^2. A centre of 0 will do if that loses no more
/// than a bit. Else a second pass takes the mean.
template <class Row>
GK_HD Standardiser standardiser_of(const Row& row, bool centres, float epsilon) {
  const float share = 1 / static_cast<float>(row.length());
  Floats<2> sums = row.sum([](float x, auto... /*others*/) { return Floats<2>{x, x * x}; });
  float centre = 0, rest = centres ? share * sums[0] : 0;
  if (centres && !(2 * rest * rest <= share * sums[1] && sums[1] < INFINITY)) {
    centre = rest;
    sums = row.sum(
        [centre](float x, auto... /*others*/) { return Floats<2>{x - centre, (x - centre) * (x - centre)}; });
    rest = share * sums[0];
  }
  const float scale = 1 / std::sqrt(positive_part(share * sums[1] - rest * rest) + epsilon);
  return {centre, scale, centres ? -rest * scale : 0};
}

template <class Parameter>
struct Normalize {
  bool centres;
  float epsilon;
  Parameter weight, bias;
  Rows y;

  template <class Row>
  GK_HD void operator()(const Row& row) const {
    const Standardiser standard = standardiser_of(row, centres, epsilon);
    row.write(
        y, [&](float x, const Affine& then) { return standard(x) * then.weight + then.bias; },
        AffineSource<decltype(weight.source(row)), Row::count>{weight.source(row), bias.source(row)});
  }
};

/// With z = standard(x) and g = weight y_gradient: x_gradient = scale (g - mean(g) - z mean(g z)).
template <class Parameter>
struct NormSlopes {
  bool centres;
  float epsilon;
  Parameter weight;
  Rows x_gradient;
  Standardiser* kept;

  template <class Row>
  GK_HD void operator()(const Row& row) const {
    const Standardiser standard = standardiser_of(row, centres, epsilon);
    if (kept != nullptr && row.leads()) kept[row.index()] = standard;
    if (!x_gradient) return;
    const auto weights = weight.source(row);
    const Floats<2> sums = row.sum(
        [&](float x, float gradient, float w) { return Floats<2>{w * gradient, w * gradient * standard(x)}; },
        weights);
    const float share = 1 / static_cast<float>(row.length()), mean = centres ? share * sums[0] : 0,
                tilt = share * sums[1];
    row.write(
        x_gradient,
        [&](float x, float gradient, float w) {
          return standard.scale * (w * gradient - mean - standard(x) * tilt);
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

}  // namespace

void normalize(const Device& device, const Norm& norm, const ConstTensorView& x, const TensorView& y) {
  if (x.size() == 0) return;
  const auto from = RowTensor::input(device, x, norm.axes), to = RowTensor::output(device, y, norm.axes);
  LinedUp weight(device, norm.weight, 1), bias(device, norm.bias, 0);
  const auto run = [&]<class Parameter>(const Parameter& weights, const Parameter& biases) {
    with_layer_type(x.type(), [&]<class T>(T) {
      for_each_row<T>(device, to.count(), to.length(),
                      Normalize<Parameter>{norm.centres, norm.epsilon, weights, biases, to.rows()},
                      from.rows());
    });
  };
  norm.groups == 0 ? run(weight.by_column(from), bias.by_column(from))
                   : run(weight.by_channel(x), bias.by_channel(x));
  to.deliver();
}

void normalize_backward(const Device& device, const Norm& norm, const ConstTensorView& x,
                        const ConstTensorView& y_gradient, const LayerGradients& gradients) {
  const bool needs_statistics = gradients.weight && x.size() > 0;
  Buffer<Standardiser> kept;
  if (needs_statistics || (gradients.x && x.size() > 0)) {
    const auto from = RowTensor::input(device, x, norm.axes),
               gradient = RowTensor::input(device, y_gradient, norm.axes),
               to = RowTensor::output(device, gradients.x, norm.axes);
    LinedUp weight(device, norm.weight, 1);
    if (needs_statistics) kept = Buffer<Standardiser>(device, from.count());
    const auto run = [&]<class Parameter>(const Parameter& weights) {
      with_layer_type(x.type(), [&]<class T>(T) {
        for_each_row<T>(device, from.count(), from.length(),
                        NormSlopes<Parameter>{norm.centres, norm.epsilon, weights, to.rows(), kept.data()},
                        from.rows(), gradient.rows());
      });
    };
    norm.groups == 0 ? run(weight.by_column(from)) : run(weight.by_channel(x));
    to.deliver();
  }
  if (!needs_statistics) {
    if (gradients.weight) fill(device, *gradients.weight, 0);
    if (gradients.bias) sum_into(device, y_gradient, *gradients.bias);
    return;
  }
  const auto field = [&](int number) { return field_of(device, kept, number, x, norm.axes); };
  with_layer_type(x.type(), [&]<class T>(T) {
    fold<Adding>(device, extents_of(x), ParameterSlopes{}, 1, {gradients.weight, gradients.bias}, as<T>(x),
                 as<T>(y_gradient), as<Level>(field(0)), as<Level>(field(1)), as<Level>(field(2)));
  });
}

}  // namespace gridkeel::ml

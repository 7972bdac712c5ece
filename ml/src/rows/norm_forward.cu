#include "rows/for_each_row.cuh"
#include "rows/norm.hpp"
#include "rows/norm_parameters.hpp"
#include "rows/norm_statistics.hpp"

namespace gridkeel::ml {
namespace {

template <class Parameter>
struct Normalize {
  bool centres;
  float epsilon;
  Parameter weight, bias;
  Rows y;

  template <class Row>
  GK_HD void operator()(const Row& row) const {
    const Standardiser standard =
        statistics_of(row, centres, epsilon, [](float d) { return Floats<2>{d, d * d}; }).standard;
    row.write(
        y, [&](float x, const Affine& then) { return standard(x) * then.weight + then.bias; },
        AffineSource<decltype(weight.source(row)), Row::count>{weight.source(row), bias.source(row)});
  }
};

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

}  // namespace gridkeel::ml

#include "rows/for_each_row.cuh"
#include "rows/norm.hpp"

namespace gridkeel::ml {
namespace {

struct UnitLength {
  Rows y;
  float epsilon;

  template <class Row>
  GK_HD void operator()(const Row& row) const {
    const float length = std::sqrt(row.sum([](float x) { return x * x; }));
    const float divisor = length < epsilon ? epsilon : length;
    row.write(y, [&](float x) { return x / divisor; });
  }
};

struct UnitLengthSlopes {
  Rows x_gradient;
  float epsilon;

  template <class Row>
  GK_HD void operator()(const Row& row) const {
    const Floats<2> sums = row.sum([](float x, float gradient) { return Floats<2>{x * x, x * gradient}; });
    const float length = std::sqrt(sums[0]);
    const float divisor = length < epsilon ? epsilon : length,
                along = length < epsilon ? 0 : sums[1] / sums[0];
    row.write(x_gradient, [&](float x, float gradient) { return (gradient - along * x) / divisor; });
  }
};

}  // namespace

void scale_to_unit_length(const Device& device, const ConstTensorView& x, const TensorView& y,
                          float epsilon) {
  const auto from = RowTensor::input(device, x), to = RowTensor::output(device, y);
  for_each_row<float>(device, to.count(), to.length(), UnitLength{to.rows(), epsilon}, from.rows());
  to.deliver();
}

void scale_to_unit_length_backward(const Device& device, const ConstTensorView& x,
                                   const ConstTensorView& y_gradient, const TensorView& x_gradient,
                                   float epsilon) {
  const auto from = RowTensor::input(device, x), gradient = RowTensor::input(device, y_gradient),
             to = RowTensor::output(device, x_gradient);
  for_each_row<float>(device, to.count(), to.length(), UnitLengthSlopes{to.rows(), epsilon}, from.rows(),
                      gradient.rows());
  to.deliver();
}

}  // namespace gridkeel::ml

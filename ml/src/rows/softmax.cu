#include "gridkeel/ml/normalization.hpp"
#include "rows/exponentials.hpp"
#include "rows/for_each_row.cuh"
#include "tensor/checks.hpp"

namespace gridkeel::ml {
namespace {

struct Softmax {
  Rows y;
  bool is_log;

  template <class Row>
  GK_HD void operator()(const Row& row) const {
    const Exponentials softmax(row);
    if (is_log) return row.write(y, [&](float x) { return softmax.log_probability(x); });
    row.write(y, [&](float x) { return softmax.probability(x); });
  }
};

struct SoftmaxSlopes {
  Rows x_gradient;
  bool is_log;

  template <class Row>
  GK_HD void operator()(const Row& row) const {
    if (is_log) {
      const float total = row.sum([](float /*y*/, float gradient) { return gradient; });
      return row.write(x_gradient,
                       [&](float y, float gradient) { return gradient - exponential(y) * total; });
    }
    const float mean = row.sum([](float y, float gradient) { return y * gradient; });
    row.write(x_gradient, [&](float y, float gradient) { return y * (gradient - mean); });
  }
};

/// A tensor with no axes is a row of one element.
void check_axis(const TensorChecks& check, const Named& tensor, int axis) {
  const int rank = std::max(tensor.tensor->rank(), 1);
  if (axis < -rank || axis >= rank) check.refuse(describe(tensor) + " has no axis " + std::to_string(axis));
}

/// The other axes keep their order, so that they can still be joined.
ConstTensorView with_axis_last(ConstTensorView tensor, int axis) {
  for (int at = axis < 0 ? axis + tensor.rank() : axis; at >= 0 && at + 1 < tensor.rank(); ++at)
    tensor = tensor.transposed(at, at + 1);
  return tensor;
}

void forward(const Device& device, bool is_log, const ConstTensorView& x, const TensorView& y, int axis) {
  const TensorChecks check(device, is_log ? "log_softmax" : "softmax");
  const Named input("x", x), output("y", y);
  check.layer_type(input);
  check_axis(check, input, axis);
  check.alike(output, x);
  check.memory({input.unless(y)}, {output});
  if (x.size() == 0) return;
  const auto from = RowTensor::input(device, with_axis_last(x, axis)),
             to = RowTensor::output(device, with_axis_last(y, axis));
  with_layer_type(x.type(), [&]<class T>(T) {
    for_each_row<T>(device, from.count(), from.length(), Softmax{to.rows(), is_log}, from.rows());
  });
  to.deliver();
}

void backward(const Device& device, bool is_log, const ConstTensorView& y, const ConstTensorView& y_gradient,
              const TensorView& x_gradient, int axis) {
  const TensorChecks check(device, is_log ? "log_softmax_backward" : "softmax_backward");
  const Named result("y", y), given("y's gradient", y_gradient), wanted("x's gradient", x_gradient);
  check.layer_type(result);
  check_axis(check, result, axis);
  check.alike(given, y);
  check.alike(wanted, y);
  check.memory({result, given}, {wanted});
  if (y.size() == 0) return;
  const auto values = RowTensor::input(device, with_axis_last(y, axis)),
             gradient = RowTensor::input(device, with_axis_last(y_gradient, axis)),
             to = RowTensor::output(device, with_axis_last(x_gradient, axis));
  with_layer_type(y.type(), [&]<class T>(T) {
    for_each_row<T>(device, to.count(), to.length(), SoftmaxSlopes{to.rows(), is_log}, values.rows(),
                    gradient.rows());
  });
  to.deliver();
}

}  // namespace

void softmax(const Device& device, const ConstTensorView& x, const TensorView& y, int axis) {
  forward(device, false, x, y, axis);
}

void softmax_backward(const Device& device, const ConstTensorView& y, const ConstTensorView& y_gradient,
                      const TensorView& x_gradient, int axis) {
  backward(device, false, y, y_gradient, x_gradient, axis);
}

void log_softmax(const Device& device, const ConstTensorView& x, const TensorView& y, int axis) {
  forward(device, true, x, y, axis);
}

void log_softmax_backward(const Device& device, const ConstTensorView& y, const ConstTensorView& y_gradient,
                          const TensorView& x_gradient, int axis) {
  backward(device, true, y, y_gradient, x_gradient, axis);
}

}  // namespace gridkeel::ml

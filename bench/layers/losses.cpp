// Losses in bfloat16. A value for linear_cross_entropy counts the operations of its matrix products: one in
// the forward pass, and three in the backward pass, which makes the logits again.

#include "gridkeel/ml/losses.hpp"

#include <cmath>

#include "gridkeel/ml/gemm.hpp"
#include "gridkeel/reference/compare.hpp"
#include "gridkeel/reference/gemm.hpp"
#include "layers/row_operator.hpp"
#include "verify/worse.hpp"

namespace gridkeel::bench {
namespace {

using ml::ElementType;

constexpr Index elements = Index{1} << 28;
constexpr ElementType bf16 = ElementType::bfloat16;
const ml::CrossEntropyOptions unreduced{.reduction = ml::Reduction::none};

RowOperator mse_loss(bool backward) {
  constexpr Index columns = 8192;
  const Operand x{bf16, {columns}}, number{ElementType::float32, {1}, true};
  const auto run = [=](const Device& on, const Views& in, const Views& out) {
    if (!backward) return ml::mse_loss(on, in[0], in[1], out[0], {ml::Reduction::sum});
    ml::mse_loss_backward(on, in[0], in[1], in[2], {out[0]}, {ml::Reduction::sum});
  };
  const auto formula = [=](const std::vector<Values>& in) {
    Values result(backward ? in[0].size() : 1);
    for (std::size_t i = 0; i < in[0].size(); ++i) {
      const double difference = in[0][i] - in[1][i];
      result[i % result.size()] += difference * (backward ? 2 * in[2][0] : difference);
    }
    return std::vector<Values>{result};
  };
  if (backward) return {elements / columns, {x, x, number}, {x}, run, formula};
  return {elements / columns, {x, x}, {number}, run, formula};
}

Buffer<std::int64_t> scattered_labels(const Device& device, Index rows, Index classes) {
  std::vector<std::int64_t> labels(rows);
  for (Index row = 0; row < rows; ++row) labels[row] = (row + 1) * 7919 % classes;
  return upload(device, labels);
}

struct CrossEntropy {
  Values losses, logits_gradient;
};

CrossEntropy plain_cross_entropy(const Values& logits, const Values& labels, const Values& loss_gradient) {
  const std::size_t classes = logits.size() / labels.size();
  CrossEntropy result{Values(labels.size()), Values(logits.size())};
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const std::size_t first = row * classes, label = first + static_cast<std::size_t>(labels[row]);
    double sum = 0;
    for (std::size_t i = first; i < first + classes; ++i) sum += std::exp(logits[i]);
    result.losses[row] = std::log(sum) - logits[label];
    for (std::size_t i = first; i < first + classes; ++i) {
      result.logits_gradient[i] = loss_gradient[row] * (std::exp(logits[i]) / sum - (i == label ? 1 : 0));
    }
  }
  return result;
}

Workload cross_entropy(const std::string& id, Index classes, bool backward) {
  const Operand logits{bf16, {classes}}, label{ElementType::int64, {}}, loss{ElementType::float32, {}};
  const auto run = [=](const Device& on, const Views& in, const Views& out) {
    if (!backward) return ml::cross_entropy(on, in[0], in[1], out[0], unreduced);
    ml::cross_entropy_backward(on, in[0], in[1], in[2], {out[0]}, unreduced);
  };
  const auto formula = [=](const std::vector<Values>& in) {
    const CrossEntropy plain = plain_cross_entropy(in[0], in[1], backward ? in[2] : Values(in[1].size()));
    return std::vector<Values>{backward ? plain.logits_gradient : plain.losses};
  };
  const auto prepare = [=](const Device& on, const Views& in) {
    ml::convert(on, scattered_labels(on, in[1].size(), classes), in[1]);
  };
  RowOperator op{elements / classes, {logits, label}, {backward ? logits : loss}, run, formula, prepare};
  if (backward) op.inputs.push_back(loss);
  return streaming_workload(id, op, SpeedUnit::gigabytes_a_second);
}

/// It is checked on a few rows and inputs. Their logits come from gemm(), as the weight is too large to
/// fetch.
class LinearCrossEntropy {
 public:
  static constexpr Index rows = 8192, inputs = 4096, classes = 128256;
  /// The gradients are rounded twice.
  static constexpr double max_error = 8e-3;

  explicit LinearCrossEntropy(const Device& device)
      : device_(device),
        x_(random_tensor(device, bf16, {rows, inputs}, 1)),
        weight_(random_tensor(device, bf16, {classes, inputs}, 2, 1 / std::sqrt(static_cast<float>(inputs)))),
        labels_(scattered_labels(device, rows, classes)) {}

  Measurement forward() const {
    const Tensor loss(device_, ElementType::float32, {rows});
    const auto work = [&] {
      ml::linear_cross_entropy(device_, x_.view(), {weight_.view()}, labels_, loss.view(), unreduced);
    };
    work();
    const double error = reference::relative_error(to_host(device_, last(loss.view(), 0)), plain().losses);
    return timed(work, 1, if_finite(device_, loss.view(), error));
  }

  Measurement backward() const {
    const Tensor loss_gradient(device_, ElementType::float32, {rows});
    const Tensor by_x(device_, bf16, {rows, inputs}), by_weight(device_, bf16, {classes, inputs});
    const auto work = [&] {
      ml::linear_cross_entropy_backward(device_, x_.view(), {weight_.view()}, labels_, loss_gradient.view(),
                                        {by_x.view(), by_weight.view()}, unreduced);
    };
    // The weight's gradient then follows from the checked rows alone.
    fill(device_, loss_gradient.view(), 0);
    fill(device_, last(loss_gradient.view(), 0), 1);
    work();
    const Values by_logits = plain().logits_gradient;
    const Values x_part =
        reference::gemm({few, few, classes, by_logits, to_host(device_, last(weight_.view(), 1))});
    const Values weight_part = reference::gemm(
        {few, classes, few, to_host(device_, last(last(x_.view(), 0), 1).transposed()), by_logits});
    const double error = apps::worse(
        reference::relative_error(to_host(device_, last(last(by_x.view(), 0), 1)), x_part),
        reference::relative_error(to_host(device_, last(by_weight.view(), 1).transposed()), weight_part));
    fill(device_, loss_gradient.view(), 1.0F / rows);
    return timed(work, 3, if_finite(device_, by_x.view(), if_finite(device_, by_weight.view(), error)));
  }

 private:
  static constexpr Index few = 8;

  template <class View>
  static View last(const View& tensor, int axis) {
    return tensor.window(axis, tensor.extent(axis) - few, few);
  }

  CrossEntropy plain() const {
    const Tensor logits(device_, bf16, {few, classes});
    ml::gemm(device_, last(x_.view(), 0), weight_.view().transposed(), logits.view());
    return plain_cross_entropy(to_host(device_, logits.view()),
                               to_host(device_, last(ml::ConstTensorView(labels_), 0)), Values(few, 1));
  }

  Measurement timed(const std::function<void()>& work, int products, double error) const {
    if (!(error <= max_error)) return {.error = error};
    const double ms = time_ms(device_, work, 100);
    return {2.0 * products * rows * inputs * classes / ms / 1e9, "TFLOP/s", error, {{"ms", ms}}};
  }

  Device device_;
  Tensor x_, weight_;
  Buffer<std::int64_t> labels_;
};

}  // namespace

std::vector<Workload> loss_workloads() {
  return {cross_entropy("rows.cross_entropy", 32768, false),
          cross_entropy("rows.cross_entropy.backward", 32768, true),
          cross_entropy("rows.cross_entropy.odd", 50257, false),
          cross_entropy("rows.cross_entropy.odd.backward", 50257, true),
          streaming_workload("mse_loss", mse_loss(false)),
          streaming_workload("mse_loss.backward", mse_loss(true)),
          {"linear_cross_entropy", LinearCrossEntropy::max_error,
           [](const Device& on) { return LinearCrossEntropy(on).forward(); }},
          {"linear_cross_entropy.backward", LinearCrossEntropy::max_error,
           [](const Device& on) { return LinearCrossEntropy(on).backward(); }}};
}

}  // namespace gridkeel::bench

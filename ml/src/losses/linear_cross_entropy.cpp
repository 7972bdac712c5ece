// The rows go through in chunks. A chunk's logits become their own gradient, which two products carry back.

#include <algorithm>

#include "elementwise/arithmetic.hpp"
#include "gridkeel/ml/elementwise.hpp"
#include "gridkeel/ml/gemm.hpp"
#include "losses/entropy.hpp"
#include "tensor/copy.hpp"

namespace gridkeel::ml {
namespace {

/// Chunks of equal size, in whole tiles of the products where they are that long.
Index chunk_rows(Index rows, Index row_bytes, Index most_bytes) {
  constexpr Index tile_rows = 256;
  Index most = std::max<Index>(most_bytes / std::max<Index>(row_bytes, 1), 1);
  if (rows <= most) return std::max<Index>(rows, 1);
  const Index step = most >= tile_rows ? tile_rows : 1;
  most = most / step * step;
  return detail::ceil_div(rows, detail::ceil_div(rows, most) * step) * step;
}

/// A parameter's gradient that several chunks add to, in float.
class Accumulator {
 public:
  Accumulator(const Device& device, const std::optional<TensorView>& gradient, bool has_one_chunk)
      : device_(device), gradient_(gradient) {
    if (gradient && !has_one_chunk && gradient->type() != ElementType::float32)
      scratch_.emplace(device, ElementType::float32, extents_of(*gradient));
  }

  std::optional<TensorView> sums() const { return scratch_ ? scratch_->view() : gradient_; }

  void deliver() const {
    if (scratch_ && gradient_) sum_into(device_, scratch_->view(), *gradient_);
  }

 private:
  const Device& device_;
  std::optional<TensorView> gradient_;
  std::optional<ScratchTensor> scratch_;
};

void add_column_sums(const Device& device, const ConstTensorView& matrix, const TensorView& sums,
                     bool is_first) {
  if (is_first) return sum_into(device, matrix, sums);
  Buffer<float> more(device, sums.size());
  sum_into(device, matrix, more);
  add(device, sums, more, sums);
}

void run_chunks(const Device& device, const CrossEntropy& entropy, const ConstTensorView& x,
                const Classifier& layer, const LayerGradients& gradients) {
  const auto inputs = RowTensor::input(device, x), of_x = RowTensor::output(device, gradients.x);
  const Index rows = inputs.count(), classes = layer.weight.extent(0);
  const Index chunk =
      chunk_rows(rows, aligned_length(classes, x.type()) * bytes_of(x.type()), layer.logit_bytes);
  const ScratchTensor scratch(device, x.type(), {chunk, classes});
  const Accumulator of_weight(device, gradients.weight, chunk >= rows),
      of_bias(device, gradients.bias, chunk >= rows);
  const Rows logit_rows{scratch.view().data(), x.type(), scratch.view().stride(0)};
  const bool is_backward = gradients.x || gradients.weight || gradients.bias;
  // With no rows, one empty chunk clears the parameters' gradients.
  for (Index first = 0; first < rows || first == 0; first += chunk) {
    const Index count = std::min(chunk, rows - first);
    const TensorView part = inputs.matrix().window(0, first, count),
                     logits = scratch.view().window(0, 0, count);
    gemm(device, part, layer.weight.transposed(), logits, {.bias = layer.bias});
    entropy.take(first, count, logit_rows, is_backward ? logit_rows : Rows{});
    if (of_x.rows()) gemm(device, logits, layer.weight, of_x.matrix().window(0, first, count));
    if (const auto sums = of_weight.sums())
      gemm(device, logits.transposed(), part, *sums, {.beta = first == 0 ? 0.0 : 1.0});
    if (const auto sums = of_bias.sums()) add_column_sums(device, logits, *sums, first == 0);
  }
  of_x.deliver();
  of_weight.deliver();
  of_bias.deliver();
}

void run(const Device& device, std::string_view function, const ConstTensorView& x, const Classifier& layer,
         const ConstTensorView& labels, const MaybeTensor& loss, const MaybeTensor& loss_gradient,
         const LayerGradients& gradients, const CrossEntropyOptions& options) {
  const TensorChecks check(device, function);
  const Named input("x", x), weight("the weight", layer.weight), bias("the bias", layer.bias),
      wanted("the labels", labels), result("the loss", loss), given("the loss's gradient", loss_gradient),
      of_x("x's gradient", gradients.x), of_weight("the weight's gradient", gradients.weight),
      of_bias("the bias's gradient", gradients.bias);
  check.layer_type(input);
  const Terms terms = Terms::of_rows(check, input, options.reduction);
  check.rank(weight, 2, 2, "[classes, inputs]");
  const Index classes = layer.weight.extent(0);
  check.type(weight, {x.type()});
  for (const Named& matrix : {weight, of_weight}) check.parameter(matrix, x.type(), {classes, x.extent(-1)});
  for (const Named& vector : {bias, of_bias}) check.parameter(vector, x.type(), {classes});
  check.alike(of_x, x);
  check.indices(wanted, terms.extents());
  check.within("logit_bytes", static_cast<double>(layer.logit_bytes), 0);
  CrossEntropy::check(check, terms, x.type(), classes, result, given, options);
  check.memory({input, weight, bias, wanted, given, {"the class weights", options.class_weights}},
               {result, of_x, of_weight, of_bias});

  const CrossEntropy entropy(device, check, terms, classes, labels, loss.tensor != nullptr, loss_gradient,
                             options);
  run_chunks(device, entropy, x, layer, gradients);
  if (loss) entropy.deliver(writable(*loss.tensor));
}

}  // namespace

void linear_cross_entropy(const Device& device, const ConstTensorView& x, const Classifier& layer,
                          const ConstTensorView& labels, const TensorView& loss,
                          const CrossEntropyOptions& options) {
  run(device, "linear_cross_entropy", x, layer, labels, loss, {}, {}, options);
}

void linear_cross_entropy_backward(const Device& device, const ConstTensorView& x, const Classifier& layer,
                                   const ConstTensorView& labels, const ConstTensorView& loss_gradient,
                                   const LayerGradients& gradients, const CrossEntropyOptions& options,
                                   const std::optional<TensorView>& loss) {
  run(device, "linear_cross_entropy_backward", x, layer, labels, loss, loss_gradient, gradients, options);
}

}  // namespace gridkeel::ml

#include <fmt/format.h>

#include "elementwise/arithmetic.hpp"
#include "gridkeel/core/detail/execution.hpp"
#include "losses/entropy.hpp"

namespace gridkeel::ml {
namespace {

bool holds_labels(const ConstTensorView& target) {
  return target.type() == ElementType::int32 || target.type() == ElementType::int64;
}

void check_labels_on_cpu(const Device& device, const TensorChecks& check, const Targets& targets,
                         Index rows) {
  const detail::DeviceScope scope(device);
  for (Index row = 0; row < rows; ++row) {
    const Index label = targets.labels.label(row);
    if (label != targets.ignored && (label < 0 || label >= targets.classes)) {
      check.refuse(fmt::format("row {} has the label {}, but there are {} classes, and ignore_index is {}",
                               row, label, targets.classes, targets.ignored));
    }
  }
}

void run(const Device& device, std::string_view function, const ConstTensorView& logits,
         const ConstTensorView& target, const MaybeTensor& loss, const MaybeTensor& loss_gradient,
         const PairGradients& gradients, const CrossEntropyOptions& options) {
  const TensorChecks check(device, function);
  const Named input("the logits", logits), wanted("the target", target), result("the loss", loss),
      given("the loss's gradient", loss_gradient), of_logits("the logits' gradient", gradients.first),
      of_target("the target's gradient", gradients.second);
  check.layer_type(input);
  const Terms terms = Terms::of_rows(check, input, options.reduction);
  holds_labels(target) ? check.indices(wanted, terms.extents()) : check.alike(wanted, logits);
  if (holds_labels(target) && of_target) check.refuse("labels have no gradient");
  for (const Named& gradient : {of_logits, of_target}) check.alike(gradient, logits);
  CrossEntropy::check(check, terms, logits.type(), logits.extent(-1), result, given, options);
  check.memory({input, wanted, given, {"the class weights", options.class_weights}},
               {result, of_logits, of_target});

  const CrossEntropy entropy(device, check, terms, logits.extent(-1), target, loss.tensor != nullptr,
                             loss_gradient, options);
  const auto from = RowTensor::input(device, logits), first = RowTensor::output(device, of_logits),
             second = RowTensor::output(device, of_target);
  entropy.take(0, from.count(), from.rows(), first.rows(), second.rows());
  first.deliver();
  second.deliver();
  if (loss) entropy.deliver(writable(*loss.tensor));
}

}  // namespace

void CrossEntropy::check(const TensorChecks& check, const Terms& terms, ElementType type, Index classes,
                         const Named& loss, const Named& loss_gradient, const CrossEntropyOptions& options) {
  terms.check(check, loss, type);
  terms.check(check, loss_gradient, type);
  check.parameter({"the class weights", options.class_weights}, type, {classes});
  check.within("label_smoothing", options.label_smoothing, 0, 1);
}

CrossEntropy::CrossEntropy(const Device& device, const TensorChecks& check, const Terms& terms, Index classes,
                           const ConstTensorView& target, bool finds_loss, const MaybeTensor& loss_gradient,
                           const CrossEntropyOptions& options)
    : device_(device),
      terms_(terms),
      target_(RowTensor::input(device, target, holds_labels(target) ? 0 : 1)),
      class_weights_(RowTensor::input(device, options.class_weights)),
      loss_gradient_(RowTensor::input(device, loss_gradient, 0)),
      targets_{.class_weights = {class_weights_.rows().data, class_weights_.rows().type,
                                 class_weights_.rows() ? 1 : 0, 1},
               .classes = classes,
               .ignored = options.ignore_index,
               .smoothing = static_cast<float>(options.label_smoothing)} {
  (holds_labels(target) ? targets_.labels : targets_.probabilities) = target_.rows();
  if (finds_loss) found_ = terms.scratch(device);
  if (!targets_.labels) return;
  if (device.backend() == Backend::cpu) check_labels_on_cpu(device, check, targets_, target_.count());
  if (options.reduction != Reduction::mean) return;
  Buffer<float> weights(device, target_.count());
  total_weight_ = Buffer<float>(device, 1);
  weigh_labels(device, targets_, weights);
  sum_into(device, weights, total_weight_);
}

void CrossEntropy::take(Index first, Index count, const Rows& logits, const Rows& logits_gradient,
                        const Rows& target_gradient) const {
  Targets targets = targets_;
  targets.labels = targets.labels.from(first);
  targets.probabilities = targets.probabilities.from(first);
  find_entropies(device_, count, logits, targets,
                 {found_ ? Terms::rows_of(*found_).from(first) : Rows{}, logits_gradient, target_gradient,
                  loss_gradient_.rows().from(first), terms_.factor(), total_weight_.data()});
}

void CrossEntropy::deliver(const TensorView& loss) const {
  if (!found_) return;
  if (total_weight_.empty())
    return sum_into(device_, found_->view(), terms_.broadcast(loss), terms_.factor());
  Buffer<float> sum(device_, 1);
  sum_into(device_, found_->view(), as_scalar(sum));
  divide(device_, as_scalar(sum), total_weight_, as_scalar(loss));
}

void cross_entropy(const Device& device, const ConstTensorView& logits, const ConstTensorView& target,
                   const TensorView& loss, const CrossEntropyOptions& options) {
  run(device, "cross_entropy", logits, target, loss, {}, {}, options);
}

void cross_entropy_backward(const Device& device, const ConstTensorView& logits,
                            const ConstTensorView& target, const ConstTensorView& loss_gradient,
                            const PairGradients& gradients, const CrossEntropyOptions& options) {
  run(device, "cross_entropy_backward", logits, target, {}, loss_gradient, gradients, options);
}

}  // namespace gridkeel::ml

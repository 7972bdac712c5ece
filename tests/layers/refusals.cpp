// Calls that must be refused, by the function's name and before anything is written.

#include "gridkeel/ml/elementwise.hpp"
#include "gridkeel/ml/normalization.hpp"
#include "layers/checks.hpp"

namespace gridkeel::testing {
namespace {

/// One of a call's tensors.
struct Slot {
  std::string name;
  std::function<ml::TensorView&(Call&)> in;
  Role role;
  bool written;
};

std::vector<Slot> slots_of(const Operator& op, const Call& call, bool backward) {
  std::vector<Slot> slots;
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    const Input& input = op.inputs[i];
    if (call.in[i] && !(backward && op.kept == Kept::nothing)) {
      slots.push_back({input.name, [=](Call& c) -> auto& { return *c.in[i]; }, input.role, false});
    }
    if (backward && call.by[i]) {
      slots.push_back({std::string("the gradient by ") + input.name,
                       [=](Call& c) -> auto& { return *c.by[i]; }, input.gradient_role.value_or(input.role),
                       true});
    }
  }
  slots.push_back({"the result", [](Call& c) -> auto& { return c.out; },
                   op.result == Result::tensor ? Role::data : Role::parameter, !backward});
  return slots;
}

/// Spoils each tensor of a call that would be right, in turn and in each way.
void check_spoiled(const Device& device, const Operator& op, Reduction reduction, bool backward) {
  const Trial trial(device, {&op, Type::float16, *op.fit({4, 6}), reduction});
  const Call right = backward ? trial.backward_call() : trial.forward_call();
  const Tensor spare(device, Type::float64, {200}, Values(200, 0));
  const auto elsewhere = [&](Type type, const Extents& extents, Index byte = 0) {
    return ml::TensorView(static_cast<char*>(spare.view().data()) + byte, type, device.space(), extents);
  };
  const auto refused = [&](const char* fault, const Call& call) {
    CAPTURE(fault);
    check_refused([&] { (backward ? op.backward : op.forward)(call); },
                  {op.function + (backward ? "_backward" : "")});
  };
  const std::vector<Slot> slots = slots_of(op, right, backward);
  for (const Slot& slot : slots) {
    CAPTURE(device, op.function, backward, reduction, slot.name);
    const auto with = [&](const ml::TensorView& view) {
      Call call = right;
      slot.in(call) = view;
      return call;
    };
    Call copy = right;
    const ml::TensorView view = slot.in(copy);
    const Extents extents = extents_of(view);
    Extents longer = extents.empty() ? Extents{1} : extents;
    ++longer[0];
    refused("doubles", with(elsewhere(Type::float64, extents)));
    refused("another 16-bit type", with(elsewhere(Type::bfloat16, extents)));
    if (slot.role != Role::parameter)
      refused("another type",
              with(elsewhere(slot.role == Role::state ? Type::float16 : Type::float32, extents)));
    refused("a longer first axis", with(elsewhere(view.type(), longer)));
    refused("another device's memory", with(in_other_space(view)));
    if (!slot.written) continue;
    if (view.size() > 1)
      refused("overlapping itself", with(reshaped(view, extents, Extents(extents.size(), 0))));
    for (const Slot& other : slots) {
      if (&other == &slot) continue;
      CAPTURE(other.name);
      // The written tensor starts inside the other one, at its second element if it has one.
      Call call = right;
      ml::TensorView& under = other.in(call);
      under = elsewhere(under.type(), extents_of(under));
      slot.in(call) = elsewhere(view.type(), extents, under.size() > 1 ? bytes_of(under.type()) : 0);
      refused("overlapping another", call);
    }
  }
  CHECK(trial.untouched());
  CHECK(spare.untouched());
}

TEST_CASE("layer operators refuse wrong types and shapes, overlaps and foreign memory") {
  const Device device = GENERATE(all_kernels());
  Operators chosen = operators(true);
  chosen.push_back(&operator_named("cross_entropy", "of probabilities"));
  for (const Operator* op : chosen) {
    for (const bool backward : {false, true}) {
      check_spoiled(device, *op, Reduction::none, backward);
      if (op->result == Result::terms) check_spoiled(device, *op, Reduction::mean, backward);
    }
  }
}

/// Both passes must refuse.
void check_both(const Operator& op, const Call& forward, const Call& backward) {
  CAPTURE(op.function, op.variant);
  check_refused([&] { op.forward(forward); }, {op.function});
  check_refused([&] { op.backward(backward); }, {op.function + "_backward"});
}

TEST_CASE("losses refuse a reduction that is none of the four, and row operators a tensor without axes") {
  const Device device = GENERATE(all_kernels());
  for (const Operator* op : operators(true)) {
    if (op->result == Result::terms) {
      const Trial trial(device, {op, Type::float32, {4, 6}, Reduction::sum});
      Call forward = trial.forward_call(), backward = trial.backward_call();
      forward.reduction = backward.reduction = static_cast<Reduction>(4);
      check_both(*op, forward, backward);
      CHECK(trial.untouched());
    }
    // As in PyTorch, the softmaxes take a lone number for a row.
    if (op->fit({}) != Extents{} && op->kept != Kept::result) {
      const Trial trial(device, {op, Type::float32, *op->fit({4, 6})});
      Call forward = trial.forward_call(), backward = trial.backward_call();
      for (Call* call : {&forward, &backward}) {
        call->out = reshaped(call->out, {});
        for (Views* views : {&call->in, &call->by}) {
          for (auto& view : *views) view = view ? std::optional(reshaped(*view, {})) : std::nullopt;
        }
      }
      check_both(*op, forward, backward);
      CHECK(trial.untouched());
    }
  }
}

TEST_CASE("activations, triplets and cross-entropy refuse bad options") {
  const Device device = GENERATE(all_kernels());
  using ml::Activation;
  const double nan = not_a_number;
  for (const Operator& op :
       {activation_operator("unknown", static_cast<Activation>(12)),
        activation_operator("slope", Activation::leaky_relu, {.negative_slope = nan}),
        activation_operator("alpha", Activation::elu, {.alpha = infinity}),
        activation_operator("beta", Activation::softplus, {.beta = 0}),
        activation_operator("threshold", Activation::softplus, {.threshold = nan}),
        triplet_operator("small p", {.p = 0.5}), triplet_operator("infinite p", {.p = infinity}),
        triplet_operator("no p", {.p = nan}), cross_entropy_operator("below 0", {.smoothing = -0.1}),
        cross_entropy_operator("above 1", {.smoothing = 1.1}),
        cross_entropy_operator("no smoothing", {.smoothing = nan}),
        linear_cross_entropy_operator("above 1", {3}, {.smoothing = 1.1})}) {
    const Trial trial(device, {&op, Type::float32, {4, 6}});
    check_both(op, trial.forward_call(), trial.backward_call());
    CHECK(trial.untouched());
  }
}

TEST_CASE("the other layer operators refuse bad options") {
  const Device device = GENERATE(all_kernels());
  const Tensor input(device, Type::float32, {4, 6}, Values(24, 1)),
      output(device, Type::float32, {4, 6}, Values(24, 2));
  const Tensor left(device, Type::float32, {4}, Values(4, 3)),
      right(device, Type::float32, {6}, Values(6, 4));
  const Tensor number(device, Type::float32, {1}, {5}), classes(device, Type::int32, {4}, {0, 1, 0, 1});
  const ml::TensorView x = input.view(), y = output.view(), u = left.view(), v = right.view(),
                       one = number.view(), labels = classes.view();
  const auto refused = [](const char* function, const std::function<void()>& call) {
    check_refused(call, {function});
  };

  for (const auto activation : {ml::Activation::none, ml::Activation::relu, ml::Activation::sigmoid}) {
    refused("gated_unit", [&] { ml::gated_unit(device, activation, x, x, y); });
    refused("gated_unit_backward", [&] { ml::gated_unit_backward(device, activation, x, x, x, {y}); });
  }
  refused("dynamic_tanh_backward", [&] { ml::dynamic_tanh_backward(device, x, {one}, x, {.weight = v}); });
  refused("dynamic_tanh_backward", [&] { ml::dynamic_tanh_backward(device, x, {one}, x, {.bias = v}); });
  for (const int axis : {2, -3}) {
    refused("softmax", [&] { ml::softmax(device, x, y, axis); });
    refused("log_softmax_backward", [&] { ml::log_softmax_backward(device, x, x, y, axis); });
  }
  for (const ml::NormOptions& options :
       std::vector<ml::NormOptions>{{.epsilon = -1}, {.epsilon = not_a_number}, {.axes = 0}, {.axes = 3}}) {
    refused("layer_norm", [&] { ml::layer_norm(device, x, y, options); });
    refused("rms_norm_backward", [&] { ml::rms_norm_backward(device, x, x, {y}, options); });
  }
  for (const Index groups : {0, -1, 4, 12}) {
    refused("group_norm", [&] { ml::group_norm(device, x, groups, y); });
    refused("group_norm_backward", [&] { ml::group_norm_backward(device, x, groups, x, {y}); });
  }
  refused("group_norm", [&] { ml::group_norm(device, x, 2, y, {.epsilon = -1}); });
  const Extents eight_axes{x.extent(0), x.extent(1), 1, 1, 1, 1, 1, 1};
  refused("group_norm", [&] { ml::group_norm(device, reshaped(x, eight_axes), 2, reshaped(y, eight_axes)); });
  refused("spectral_norm", [&] { ml::spectral_norm(device, x, u, v, y, one, {.iterations = -1}); });
  refused("spectral_norm", [&] { ml::spectral_norm(device, x, u, v, y, one, {.epsilon = not_a_number}); });
  refused("spectral_norm", [&] { ml::spectral_norm(device, x, u, v, y, u.window(0, 1, 1)); });
  refused("spectral_norm", [&] { ml::spectral_norm(device, x, x.window(1, 0, 1), v, y); });
  for (const double delta : {0.0, -1.0, not_a_number}) {
    refused("huber_loss", [&] { ml::huber_loss(device, x, x, one, {.delta = delta}); });
    refused("huber_loss_backward",
            [&] { ml::huber_loss_backward(device, x, x, one, {y}, {.delta = delta}); });
  }
  for (const int bins : {0, 4097}) {
    refused("histogram_loss", [&] { ml::histogram_loss(device, x, labels, one, {bins}); });
    refused("histogram_loss_backward",
            [&] { ml::histogram_loss_backward(device, x, labels, one, y, {bins}); });
  }
  // Labels have no gradient.
  refused("cross_entropy_backward", [&] { ml::cross_entropy_backward(device, x, labels, one, {y, u}); });
  for (const Tensor* tensor : {&input, &output, &left, &right, &number}) CHECK(tensor->untouched());
}

}  // namespace
}  // namespace gridkeel::testing

// Losses with a term for each element. Each has term(input, target), and slopes(), which are that term's by
// both.

#include "elementwise/curves.hpp"
#include "elementwise/fold.cuh"
#include "elementwise/transform.cuh"
#include "losses/terms.hpp"

namespace gridkeel::ml {
namespace {

struct SquaredError {
  GK_HD static float term(float input, float target) { return (input - target) * (input - target); }
  GK_HD static Floats<2> slopes(float input, float target) {
    return {2 * (input - target), 2 * (target - input)};
  }
};

struct Huber {
  float delta;

  GK_HD float term(float input, float target) const {
    const float distance = std::fabs(input - target);
    return distance < delta ? distance * distance / 2 : delta * (distance - delta / 2);
  }
  GK_HD Floats<2> slopes(float input, float target) const {
    const float error = input - target, slope = error > delta ? delta : error < -delta ? -delta : error;
    return {slope, -slope};
  }
};

struct Hinge {
  float margin;

  GK_HD float term(float input, float target) const { return positive_part(margin - target * input); }
  GK_HD Floats<2> slopes(float input, float target) const {
    return margin - target * input < 0 ? Floats<2>{} : Floats<2>{-target, -input};
  }
};

struct KullbackLeibler {
  bool log_target;

  GK_HD float probability(float target) const { return log_target ? std::exp(target) : target; }
  GK_HD float log_ratio(float input, float target) const {
    return (log_target ? target : std::log(target)) - input;
  }

  GK_HD float term(float input, float target) const {
    const float p = probability(target);
    return p == 0 ? 0 : p * log_ratio(input, target);
  }
  GK_HD Floats<2> slopes(float input, float target) const {
    const float p = probability(target);
    return p == 0 ? Floats<2>{} : Floats<2>{-p, (log_target ? p : 1) * (log_ratio(input, target) + 1)};
  }
};

template <class Loss>
struct Term {
  Loss loss;
  GK_HD float operator()(float input, float target) const { return loss.term(input, target); }
};

template <class Loss>
struct Slopes {
  Loss loss;
  float factor;

  GK_HD Floats<2> operator()(float input, float target, float gradient) const {
    const Floats<2> slopes = loss.slopes(input, target);
    return {factor * gradient * slopes[0], factor * gradient * slopes[1]};
  }
};

/// A call of either pass.
class Call {
 public:
  Call(const Device& device, std::string_view function, const ConstTensorView& input,
       const ConstTensorView& target, Reduction reduction)
      : device_(device),
        check_(device, function),
        input_("the input", input),
        target_("the target", target),
        type_(input.type()),
        terms_(check_, extents_of(input), reduction) {
    check_.layer_type(input_);
    check_.alike(target_, input);
  }

  Huber huber(const HuberOptions& options) const {
    check_.finite("delta", options.delta);
    if (options.delta <= 0) check_.refuse("delta must be above 0");
    return {static_cast<float>(options.delta)};
  }

  Hinge hinge(const MarginOptions& options) const {
    check_.finite("the margin", options.margin.value_or(1));
    return {static_cast<float>(options.margin.value_or(1))};
  }

  template <class Loss>
  void forward(const Loss& formula, const TensorView& loss) const {
    const Named result("the loss", loss);
    terms_.check(check_, result, type_);
    check_.memory({input_, target_}, {result});
    const Term<Loss> term{formula};
    with_layer_type(type_, [&]<class T>(T) {
      if (!terms_.are_reduced())
        return transform<OrFloat<T>>(device_, terms_.extents(), term, {loss}, as<T>(input_), as<T>(target_));
      fold<Adding>(device_, terms_.extents(), term, terms_.factor(), {as_scalar(loss)}, as<T>(input_),
                   as<T>(target_));
    });
  }

  template <class Loss>
  void backward(const Loss& formula, const ConstTensorView& loss_gradient,
                const PairGradients& gradients) const {
    const Named given("the loss's gradient", loss_gradient), first("the input's gradient", gradients.first),
        second("the target's gradient", gradients.second);
    terms_.check(check_, given, type_);
    for (const Named& gradient : {first, second}) check_.alike(gradient, *input_.tensor);
    check_.memory({input_, target_, given}, {first, second});
    with_layer_type(type_, [&]<class T>(T) {
      transform<T>(device_, terms_.extents(), Slopes<Loss>{formula, terms_.factor()}, {first, second},
                   as<T>(input_), as<T>(target_), as<OrFloat<T>>(terms_.broadcast(loss_gradient)));
    });
  }

 private:
  const Device& device_;
  TensorChecks check_;
  Named input_, target_;
  ElementType type_;
  Terms terms_;
};

}  // namespace

void mse_loss(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
              const TensorView& loss, const LossOptions& options) {
  const Call call(device, "mse_loss", input, target, options.reduction);
  call.forward(SquaredError{}, loss);
}

void mse_loss_backward(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                       const ConstTensorView& loss_gradient, const PairGradients& gradients,
                       const LossOptions& options) {
  const Call call(device, "mse_loss_backward", input, target, options.reduction);
  call.backward(SquaredError{}, loss_gradient, gradients);
}

void huber_loss(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                const TensorView& loss, const HuberOptions& options) {
  const Call call(device, "huber_loss", input, target, options.reduction);
  call.forward(call.huber(options), loss);
}

void huber_loss_backward(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                         const ConstTensorView& loss_gradient, const PairGradients& gradients,
                         const HuberOptions& options) {
  const Call call(device, "huber_loss_backward", input, target, options.reduction);
  call.backward(call.huber(options), loss_gradient, gradients);
}

void hinge_loss(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                const TensorView& loss, const MarginOptions& options) {
  const Call call(device, "hinge_loss", input, target, options.reduction);
  call.forward(call.hinge(options), loss);
}

void hinge_loss_backward(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                         const ConstTensorView& loss_gradient, const PairGradients& gradients,
                         const MarginOptions& options) {
  const Call call(device, "hinge_loss_backward", input, target, options.reduction);
  call.backward(call.hinge(options), loss_gradient, gradients);
}

void kl_divergence(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                   const TensorView& loss, const KlOptions& options) {
  const Call call(device, "kl_divergence", input, target, options.reduction);
  call.forward(KullbackLeibler{options.log_target}, loss);
}

void kl_divergence_backward(const Device& device, const ConstTensorView& input, const ConstTensorView& target,
                            const ConstTensorView& loss_gradient, const PairGradients& gradients,
                            const KlOptions& options) {
  const Call call(device, "kl_divergence_backward", input, target, options.reduction);
  call.backward(KullbackLeibler{options.log_target}, loss_gradient, gradients);
}

}  // namespace gridkeel::ml

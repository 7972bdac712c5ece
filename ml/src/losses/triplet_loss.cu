#include "elementwise/curves.hpp"
#include "losses/row_loss.cuh"

namespace gridkeel::ml {
namespace {

/// Kept out of line: it is long, and rarely needed.
GK_NO_INLINE GK_HD float any_power(float size, float exponent) { return std::pow(size, exponent); }

struct Triplet {
  static constexpr int inputs = 3;
  float margin, p, epsilon;
  bool swaps;

  /// From the anchor to the positive and to the negative, and from the positive to the negative.
  template <class Row>
  GK_HD Floats<3> distances(const Row& row) const {
    const auto power = [&](float from, float to) {
      const float size = std::fabs(from - to + epsilon);
      return p == 2 ? size * size : p == 1 ? size : any_power(size, p);
    };
    Floats<3> sums = row.sum([&](float anchor, float positive, float negative) {
      return Floats<3>{power(anchor, positive), power(anchor, negative), power(positive, negative)};
    });
    GK_UNROLL
    for (float& sum : sums.values) sum = p == 2 ? std::sqrt(sum) : p == 1 ? sum : any_power(sum, 1 / p);
    return sums;
  }

  GK_HD float excess(const Floats<3>& distance) const {
    return margin + distance[0] - (swaps && distance[2] < distance[1] ? distance[2] : distance[1]);
  }

  template <class Row>
  GK_HD float term(const Row& row, Index /*label*/) const {
    return positive_part(excess(distances(row)));
  }

  template <class Row>
  GK_HD void write_slopes(const Row& row, Index /*label*/, float gradient, const Rows* gradients) const {
    const Floats<3> distance = distances(row);
    const float active = excess(distance) < 0 ? 0 : gradient;
    // A tie shares the gradient out.
    const float swapped = !swaps || distance[2] > distance[1] ? 0 : distance[2] < distance[1] ? 1 : 0.5F;
    const Floats<3> weights{active, active * (1 - swapped), active * swapped};
    Floats<3> inverses;
    GK_UNROLL
    for (int i = 0; i < 3; ++i) inverses[i] = distance[i] == 0 ? 0 : 1 / distance[i];
    const auto slope = [&](int which, float from, float to) {
      const float share = (from - to + epsilon) * inverses[which];
      return weights[which] * (p == 2   ? share
                               : p == 1 ? sign_of(share)
                                        : sign_of(share) * any_power(std::fabs(share), p - 1));
    };
    row.write(gradients, [&](float anchor, float positive, float negative) {
      const float near = slope(0, anchor, positive), far = slope(1, anchor, negative),
                  across = slope(2, positive, negative);
      return Floats<3>{near - far, -near - across, far + across};
    });
  }
};

RowLossCall::Tensors named(const Triplets& rows) {
  return {{"the anchor", rows.anchor}, {"the positive", rows.positive}, {"the negative", rows.negative}};
}

Triplet formula_of(const TensorChecks& check, const TripletOptions& options) {
  check.finite("the margin", options.margin);
  check.within("p", options.p, 1);
  check.finite("epsilon", options.epsilon);
  return {static_cast<float>(options.margin), static_cast<float>(options.p),
          static_cast<float>(options.epsilon), options.swap};
}

}  // namespace

void triplet_loss(const Device& device, const Triplets& rows, const TensorView& loss,
                  const TripletOptions& options) {
  const RowLossCall call(device, "triplet_loss", named(rows), {}, options.reduction);
  call.forward(formula_of(call.check(), options), loss);
}

void triplet_loss_backward(const Device& device, const Triplets& rows, const ConstTensorView& loss_gradient,
                           const TripletGradients& gradients, const TripletOptions& options) {
  const RowLossCall call(device, "triplet_loss_backward", named(rows), {}, options.reduction);
  call.backward(formula_of(call.check(), options), loss_gradient,
                {{"the anchor's gradient", gradients.anchor},
                 {"the positive's gradient", gradients.positive},
                 {"the negative's gradient", gradients.negative}});
}

}  // namespace gridkeel::ml

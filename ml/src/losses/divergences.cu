// Distances between rows of probabilities.

#include "elementwise/curves.hpp"
#include "losses/row_loss.cuh"

namespace gridkeel::ml {
namespace {

struct JensenShannon {
  static constexpr int inputs = 2;

  /// log(p / m) / 2, or 0 for p = 0.
  GK_HD static float slope(float p, float q) { return p == 0 ? 0 : std::log(2 * p / (p + q)) / 2; }

  template <class Row>
  GK_HD static float term(const Row& row, Index /*label*/) {
    return row.sum([](float p, float q) { return p * slope(p, q) + q * slope(q, p); });
  }

  template <class Row>
  GK_HD static void write_slopes(const Row& row, Index /*label*/, float gradient, const Rows* gradients) {
    row.write(gradients,
              [&](float p, float q) { return Floats<2>{gradient * slope(p, q), gradient * slope(q, p)}; });
  }
};

struct TotalVariation {
  static constexpr int inputs = 2;

  template <class Row>
  GK_HD static float term(const Row& row, Index /*label*/) {
    return row.sum([](float p, float q) { return std::fabs(p - q); }) / 2;
  }

  template <class Row>
  GK_HD static void write_slopes(const Row& row, Index /*label*/, float gradient, const Rows* gradients) {
    row.write(gradients, [&](float p, float q) {
      return Floats<2>{gradient / 2 * sign_of(p - q), gradient / 2 * sign_of(q - p)};
    });
  }
};

RowLossCall call_of(const Device& device, std::string_view function, const ConstTensorView& p,
                    const ConstTensorView& q, const LossOptions& options) {
  return {device, function, {{"p", p}, {"q", q}}, {}, options.reduction};
}

RowLossCall::Tensors named(const PairGradients& gradients) {
  return {{"p's gradient", gradients.first}, {"q's gradient", gradients.second}};
}

}  // namespace

void js_divergence(const Device& device, const ConstTensorView& p, const ConstTensorView& q,
                   const TensorView& loss, const LossOptions& options) {
  call_of(device, "js_divergence", p, q, options).forward(JensenShannon{}, loss);
}

void js_divergence_backward(const Device& device, const ConstTensorView& p, const ConstTensorView& q,
                            const ConstTensorView& loss_gradient, const PairGradients& gradients,
                            const LossOptions& options) {
  call_of(device, "js_divergence_backward", p, q, options)
      .backward(JensenShannon{}, loss_gradient, named(gradients));
}

void total_variation_distance(const Device& device, const ConstTensorView& p, const ConstTensorView& q,
                              const TensorView& loss, const LossOptions& options) {
  call_of(device, "total_variation_distance", p, q, options).forward(TotalVariation{}, loss);
}

void total_variation_distance_backward(const Device& device, const ConstTensorView& p,
                                       const ConstTensorView& q, const ConstTensorView& loss_gradient,
                                       const PairGradients& gradients, const LossOptions& options) {
  call_of(device, "total_variation_distance_backward", p, q, options)
      .backward(TotalVariation{}, loss_gradient, named(gradients));
}

}  // namespace gridkeel::ml

// Losses that pull two embeddings together or push them apart.

#include "elementwise/curves.hpp"
#include "losses/row_loss.cuh"

namespace gridkeel::ml {
namespace {

struct Cosine {
  static constexpr int inputs = 2;
  static constexpr double usual_margin = 0;
  float margin;

  struct Angle {
    float a_squared, b_squared, lengths, cosine;
  };

  template <class Row>
  GK_HD static Angle angle_of(const Row& row) {
    constexpr float epsilon = 1e-12F;
    const Floats<3> sums = row.sum([](float a, float b) { return Floats<3>{a * a, b * b, a * b}; });
    const float lengths = std::sqrt(sums[0] + epsilon) * std::sqrt(sums[1] + epsilon);
    return {sums[0] + epsilon, sums[1] + epsilon, lengths, sums[2] / lengths};
  }

  template <class Row>
  GK_HD float term(const Row& row, Index label) const {
    const float cosine = angle_of(row).cosine;
    return label > 0 ? 1 - cosine : positive_part(cosine - margin);
  }

  template <class Row>
  GK_HD void write_slopes(const Row& row, Index label, float gradient, const Rows* gradients) const {
    const Angle angle = angle_of(row);
    const float slope = label > 0               ? -gradient
                        : angle.cosine < margin ? 0
                                                : gradient,
                across = slope / angle.lengths;
    const float along_a = slope * angle.cosine / angle.a_squared,
                along_b = slope * angle.cosine / angle.b_squared;
    row.write(gradients, [&](float a, float b) {
      return Floats<2>{across * b - along_a * a, across * a - along_b * b};
    });
  }
};

struct Contrastive {
  static constexpr int inputs = 2;
  static constexpr double usual_margin = 1;
  float margin;

  template <class Row>
  GK_HD static float squared_distance(const Row& row) {
    return row.sum([](float a, float b) { return (a - b) * (a - b); });
  }

  template <class Row>
  GK_HD float term(const Row& row, Index label) const {
    const float squared = squared_distance(row), shortfall = positive_part(margin - std::sqrt(squared));
    return (label > 0 ? squared : shortfall * shortfall) / 2;
  }

  template <class Row>
  GK_HD void write_slopes(const Row& row, Index label, float gradient, const Rows* gradients) const {
    float pull = gradient;
    if (label <= 0) {
      const float distance = std::sqrt(squared_distance(row));
      pull = distance == 0 ? 0 : -gradient * positive_part(margin - distance) / distance;
    }
    row.write(gradients, [&](float a, float b) { return Floats<2>{pull * (a - b), pull * (b - a)}; });
  }
};

/// A call with its formula.
template <class Loss>
class PairCall {
 public:
  PairCall(const Device& device, std::string_view function, const ConstTensorView& a,
           const ConstTensorView& b, const ConstTensorView& labels, const MarginOptions& options)
      : call_(device, function, {{"a", a}, {"b", b}}, labels, options.reduction),
        formula_{static_cast<float>(options.margin.value_or(Loss::usual_margin))} {
    call_.check().finite("the margin", formula_.margin);
  }

  void forward(const TensorView& loss) const { call_.forward(formula_, loss); }
  void backward(const ConstTensorView& loss_gradient, const PairGradients& gradients) const {
    call_.backward(formula_, loss_gradient,
                   {{"a's gradient", gradients.first}, {"b's gradient", gradients.second}});
  }

 private:
  RowLossCall call_;
  Loss formula_;
};

}  // namespace

void cosine_loss(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                 const ConstTensorView& labels, const TensorView& loss, const MarginOptions& options) {
  PairCall<Cosine>(device, "cosine_loss", a, b, labels, options).forward(loss);
}

void cosine_loss_backward(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                          const ConstTensorView& labels, const ConstTensorView& loss_gradient,
                          const PairGradients& gradients, const MarginOptions& options) {
  PairCall<Cosine>(device, "cosine_loss_backward", a, b, labels, options).backward(loss_gradient, gradients);
}

void contrastive_loss(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                      const ConstTensorView& labels, const TensorView& loss, const MarginOptions& options) {
  PairCall<Contrastive>(device, "contrastive_loss", a, b, labels, options).forward(loss);
}

void contrastive_loss_backward(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                               const ConstTensorView& labels, const ConstTensorView& loss_gradient,
                               const PairGradients& gradients, const MarginOptions& options) {
  PairCall<Contrastive>(device, "contrastive_loss_backward", a, b, labels, options)
      .backward(loss_gradient, gradients);
}

}  // namespace gridkeel::ml

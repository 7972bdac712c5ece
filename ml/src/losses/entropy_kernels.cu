#include "gridkeel/core/launch.cuh"
#include "losses/entropy.hpp"
#include "rows/exponentials.hpp"
#include "rows/for_each_row.cuh"

namespace gridkeel::ml {
namespace {

/// 1 for a label that is no class, so that only its own row is spoilt.
GK_HD float weight_of(const Targets& targets, Index label) {
  const Operand& weights = targets.class_weights;
  const bool is_weighed = weights.data != nullptr && label >= 0 && label < targets.classes;
  return is_weighed ? load_element<float>(weights.data, weights.type, label) : 1;
}

/// The source of t = class weight ((1 - smoothing) target + smoothing / classes).
template <class Row>
struct Masses {
  const Row& row;
  const Targets& targets;
  Index label;
  /// Where only the label has any, its mass.
  bool is_one_hot;
  float label_mass;

  GK_HD bool is_plain() const {
    return is_one_hot ||
           (row.along(targets.class_weights).is_plain() && row.along(targets.probabilities).is_plain());
  }

  GK_HD Floats<Row::count> fetch(const Place<Row::count>& at) const {
    const bool has_label = static_cast<std::uint64_t>(label - at.column) < Row::count;
    if (is_one_hot && !has_label) return {};
    const int labelled = has_label ? static_cast<int>(label - at.column) : -1;
    Floats<Row::count> masses;
    if (is_one_hot) {
      GK_UNROLL
      for (int i = 0; i < Row::count; ++i) masses[i] = i == labelled ? label_mass : 0;
      return masses;
    }
    const float kept = 1 - targets.smoothing,
                spread = targets.smoothing * detail::reciprocal(static_cast<float>(targets.classes));
    masses = row.along(targets.class_weights).fetch(at);
    if (targets.probabilities) {
      const auto probabilities = row.along(targets.probabilities).fetch(at);
      GK_UNROLL
      for (int i = 0; i < Row::count; ++i) masses[i] *= kept * probabilities[i] + spread;
    } else {
      GK_UNROLL
      for (int i = 0; i < Row::count; ++i) masses[i] *= i == labelled ? kept + spread : spread;
    }
    return masses;
  }
};

/// term = -sum t log p, and the logits' gradient is that by the term times (p sum t - t).
struct Entropy {
  Targets targets;
  EntropyOutputs out;

  template <class Row>
  GK_HD void operator()(const Row& row) const {
    const Index label = targets.labels ? targets.labels.label(row.index()) : 0;
    if (targets.labels && (label == targets.ignored || label < 0 || label >= targets.classes))
      return set_all(row, label == targets.ignored ? 0 : NAN);
    const bool is_one_hot = targets.labels && targets.smoothing == 0;
    const float labelled_logit = is_one_hot ? row.element(label) : KeepingGreatest::neutral;
    const Exponentials softmax(row, labelled_logit);
    const auto term_and_mass = [&](float x, float t) {
      return Floats<2>{t == 0 ? 0 : -t * softmax.log_probability(x), t};
    };
    const Masses<Row> masses{row, targets, label, is_one_hot, weight_of(targets, label)};
    const Floats<2> sums =
        is_one_hot ? term_and_mass(labelled_logit, masses.label_mass) : row.sum(term_and_mass, masses);
    if (out.terms && row.leads()) out.terms.set(row.index(), sums[0]);
    if (!out.loss_gradient) return;

    const float gradient =
        out.loss_gradient.value(row.index()) * (out.divisor == nullptr ? out.factor : 1 / *out.divisor);
    if (out.target_gradient) {
      const float factor = -gradient * (1 - targets.smoothing);
      row.write(
          out.target_gradient,
          [&](float x, float weight) { return factor * weight * softmax.log_probability(x); },
          row.along(targets.class_weights));
    }
    if (out.logits_gradient)
      row.write(
          out.logits_gradient,
          [&](float x, float t) { return gradient * (softmax.probability(x) * sums[1] - t); }, masses);
  }

  template <class Row>
  GK_HD void set_all(const Row& row, float value) const {
    if (out.terms && row.leads()) out.terms.set(row.index(), value);
    if (out.logits_gradient) row.write(out.logits_gradient, [&](float /*x*/) { return value; });
  }
};

struct WeighLabel {
  Targets targets;
  float* weights;

  GK_HD void operator()(Index row) const {
    const Index label = targets.labels.label(row);
    weights[row] = label == targets.ignored ? 0 : weight_of(targets, label);
  }
};

}  // namespace

void find_entropies(const Device& device, Index rows, const Rows& logits, const Targets& targets,
                    const EntropyOutputs& outputs) {
  with_layer_type(logits.type, [&]<class T>(T) {
    for_each_row<T>(device, rows, targets.classes, Entropy{targets, outputs}, logits);
  });
}

void weigh_labels(const Device& device, const Targets& targets, const Span<float>& weights) {
  for_each(device, weights.size(), WeighLabel{targets, weights.data()});
}

}  // namespace gridkeel::ml

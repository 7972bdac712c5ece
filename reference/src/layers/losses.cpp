// The losses that compare elements, and cross-entropy.

#include "gridkeel/reference/layers/losses.hpp"

#include "../require.hpp"
#include "gridkeel/reference/layers/normalization.hpp"

namespace gridkeel::reference::layers {
namespace {

using Kind = PairLoss::Kind;

/// What two elements add, and its derivatives by them.
struct Term {
  Inexact value = 0, by_first = 0, by_second = 0;
};

double sign(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }

Term jensen_shannon(Inexact p, Inexact q) {
  const Inexact log_mean = log(0.5 * (p + q));
  const Inexact by_p = p.value == 0 ? 0 : 0.5 * (log(p) - log_mean);
  const Inexact by_q = q.value == 0 ? 0 : 0.5 * (log(q) - log_mean);
  return {p * by_p + q * by_q, by_p, by_q};
}

Term term_of(const PairLoss& loss, Inexact x, Inexact t) {
  const Inexact d = x - t;
  switch (loss.kind) {
    case Kind::squared:
      return {d * d, 2 * d, -2 * d};
    case Kind::huber: {
      const double delta = loss.constant, slope = delta * sign(d.value);
      if (std::abs(d.value) < delta) return {0.5 * d * d, d, -d};
      return {delta * (abs(d) - delta / 2), slope, -slope};
    }
    case Kind::hinge:
      if (t.value * x.value > loss.constant) return {};
      return {loss.constant - t * x, -t, -x};
    case Kind::kl:
      if (t.value == 0) return {};
      return {t * (log(t) - x), -t, log(t) + 1 - x};
    case Kind::kl_of_logs: {
      const Inexact p = exp(t);
      if (p.value == 0) return {};
      return {p * -d, -p, p * (1 - d)};
    }
    case Kind::jensen_shannon:
      return jensen_shannon(x, t);
    default:
      return {0.5 * abs(d), sign(d.value) / 2, -sign(d.value) / 2};
  }
}

bool sums_rows(const PairLoss& loss) {
  return loss.kind == Kind::jensen_shannon || loss.kind == Kind::total_variation;
}

bool is_ignored(const CrossEntropy& loss, Inexact label) {
  return static_cast<std::int64_t>(label.value) == loss.ignore_index;
}

/// t = class weight ((1 - smoothing) target + smoothing / classes), and 0 in a row that is ignored.
Array weighted_targets(const CrossEntropy& loss, const Array& logits, const Array& target) {
  const std::int64_t classes = logits.width();
  const bool labelled = target.shape != logits.shape;
  if (labelled) require_size("the labels", target.size(), size_of(logits.rows()));
  require_size("the class weights", loss.class_weights.size(), classes);
  const Inexact kept = 1 - Inexact(loss.smoothing),
                shared = Inexact(loss.smoothing) / static_cast<double>(classes);
  Array t(logits.shape);
  for (std::int64_t i = 0; i < t.size(); ++i) {
    const std::int64_t row = i / classes, j = i % classes;
    if (labelled && is_ignored(loss, target[row])) continue;
    const Inexact probability =
        labelled ? Inexact(target[row].value == static_cast<double>(j) ? 1 : 0) : target[i];
    t[i] = loss.class_weights[j] * (kept * probability + shared);
  }
  return t;
}

Array row_sums(const Array& array) {
  Shape column = array.shape;
  column.back() = 1;
  return reshape(sum_to(array, column), array.rows());
}

}  // namespace

Array pair_loss(const PairLoss& loss, const Array& first, const Array& second) {
  require_size("the second argument", second.size(), first.size());
  Array terms(first.shape);
  for (std::int64_t i = 0; i < terms.size(); ++i) terms[i] = term_of(loss, first[i], second[i]).value;
  return sums_rows(loss) ? row_sums(terms) : terms;
}

Arrays pair_loss_backward(const PairLoss& loss, Array first, Array second, const Array& gradient) {
  for (std::int64_t i = 0; i < first.size(); ++i) {
    const Term term = term_of(loss, first[i], second[i]);
    const Inexact g = gradient[sums_rows(loss) ? i / first.width() : i];
    first[i] = g * term.by_first;
    second[i] = g * term.by_second;
  }
  return {first, second};
}

Array cross_entropy(const CrossEntropy& loss, const Array& logits, const Array& target) {
  Array t = weighted_targets(loss, logits, target);
  const Array logs = log_softmax(logits);
  for (std::int64_t i = 0; i < t.size(); ++i) t[i] = t[i].value == 0 ? 0 : -t[i] * logs[i];
  return row_sums(t);
}

// By the logits, softmax(logits) sum t - t.
Arrays cross_entropy_backward(const CrossEntropy& loss, const Array& logits, const Array& target,
                              const Array& gradient) {
  const std::int64_t classes = logits.width();
  const bool labelled = target.shape != logits.shape;
  const Array t = weighted_targets(loss, logits, target), totals = row_sums(t), logs = log_softmax(logits);
  Array by_logits(logits.shape), by_target(target.shape);
  for (std::int64_t i = 0; i < t.size(); ++i) {
    const std::int64_t row = i / classes;
    if (labelled && is_ignored(loss, target[row])) continue;
    by_logits[i] = gradient[row] * (exp(logs[i]) * totals[row] - t[i]);
    if (labelled) continue;
    by_target[i] = -gradient[row] * loss.class_weights[i % classes] * (1 - Inexact(loss.smoothing)) * logs[i];
  }
  return {by_logits, by_target};
}

Inexact total_weight(const CrossEntropy& loss, const Array& labels) {
  Sum sum;
  for (const Inexact label : labels.values) {
    if (!is_ignored(loss, label)) sum += loss.class_weights.values.at(static_cast<std::size_t>(label.value));
  }
  return sum.total();
}

}  // namespace gridkeel::reference::layers

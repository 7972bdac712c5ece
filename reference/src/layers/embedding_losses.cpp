// The losses that compare rows by their angles and distances.

#include <algorithm>
#include <array>

#include "../require.hpp"
#include "gridkeel/reference/layers/losses.hpp"

namespace gridkeel::reference::layers {
namespace {

Inexact row_product(const Array& a, const Array& b, std::int64_t row) {
  Sum sum;
  for (std::int64_t i = row * a.width(); i < (row + 1) * a.width(); ++i) sum += a[i] * b[i];
  return sum.total();
}

struct Angle {
  Inexact a_square, b_square, lengths, cosine;
};

Angle angle_of(const Array& a, const Array& b, std::int64_t row) {
  const Inexact a_square = row_product(a, a, row) + 1e-12, b_square = row_product(b, b, row) + 1e-12;
  const Inexact lengths = sqrt(a_square * b_square);
  return {a_square, b_square, lengths, row_product(a, b, row) / lengths};
}

/// The p-norm of each row of a - b + epsilon, and its derivatives by a. They are 0 at a difference of 0.
struct Distances {
  Array lengths, slopes;
};

Distances distances(const Array& a, const Array& b, double p, double epsilon) {
  require_size("the second argument", b.size(), a.size());
  Distances result{Array(a.rows()), Array(a.shape)};
  for (std::int64_t row = 0; row < result.lengths.size(); ++row) {
    const std::int64_t first = row * a.width(), end = first + a.width();
    Sum powers;
    for (std::int64_t i = first; i < end; ++i) powers += pow(abs(a[i] - b[i] + epsilon), p);
    const Inexact length = result.lengths[row] = pow(powers.total(), 1 / p), divisor = pow(length, p - 1);
    for (std::int64_t i = first; i < end; ++i) {
      const Inexact d = a[i] - b[i] + epsilon;
      if (d.value != 0) result.slopes[i] = (heaviside(d) - heaviside(-d)) * pow(abs(d), p - 1) / divisor;
    }
  }
  return result;
}

struct Triangles {
  Distances positive, negative, across;
  /// For each row, the term before it is clamped, and how much of the negative's distance is the positive's.
  Array excess, swapped;
};

Triangles triangles(const Triplet& loss, const Array& anchor, const Array& positive, const Array& negative) {
  const auto between = [&](const Array& a, const Array& b) { return distances(a, b, loss.p, loss.epsilon); };
  Triangles t{between(anchor, positive), between(anchor, negative), between(positive, negative),
              Array(anchor.rows()), Array(anchor.rows())};
  for (std::int64_t row = 0; row < t.excess.size(); ++row) {
    Inexact far = t.negative.lengths[row];
    if (loss.swap) {
      const Inexact across = t.across.lengths[row];
      // PyTorch's minimum shares its gradient evenly at a tie.
      t.swapped[row] = 0.5 * (1 + heaviside(far - across) - heaviside(across - far));
      far = {std::min(far.value, across.value), std::max(far.error, across.error)};
    }
    t.excess[row] = loss.margin + t.positive.lengths[row] - far;
  }
  return t;
}

/// The pairs of rows, and the two kinds' histograms. Kind 1 has equal labels.
class Histograms {
 public:
  Histograms(const Array& embeddings, const Array& labels, int bins)
      : units(embeddings), labels_(labels), bins_(bins), places_(Shape{}) {
    const std::int64_t rows = labels.size();
    require_size("the embeddings", embeddings.size(), rows * embeddings.width());
    for (std::int64_t row = 0; row < rows; ++row) {
      lengths.push_back(sqrt(row_product(embeddings, embeddings, row)));
      lengths.back().value = std::max(lengths.back().value, 1e-12);
    }
    for (std::int64_t i = 0; i < units.size(); ++i) units[i] = units[i] / lengths[i / units.width()];
    places_ = times_transpose(units, units);
    for (Inexact& place : places_.values) {
      place.value = std::clamp(place.value, -1.0, 1.0);
      place = (place + 1) * (bins / 2.0);
    }
    for (const int kind : {0, 1}) count(kind);
  }

  bool has_both_kinds() const { return pairs_[0] > 0 && pairs_[1] > 0; }

  Inexact loss() const {
    Sum below, sum;
    for (int node = 0; node <= bins_; ++node) {
      below += shares_[1][node];
      sum += shares_[0][node] * below.total();
    }
    return sum.total();
  }

  /// The loss's derivative by a pair's cosine, which moves a share from the node below it to the one above.
  Inexact slope(std::int64_t i, std::int64_t j) const {
    const Inexact place = places_[i * labels_.size() + j];
    const int kind = kind_of(i, j), below = static_cast<int>(place.value);
    Sum sum;
    for (int node = std::max(below - 1, 0); node <= std::min(below + 1, bins_ - 1); ++node) {
      const Inexact inside = heaviside(place - node) - heaviside(place - (node + 1));
      sum += inside * (kind == 1 ? -shares_[0][node] : shares_[1][node + 1]);
    }
    return sum.total() * (bins_ / 2.0) / pairs_[kind];
  }

  Array units;
  std::vector<Inexact> lengths;

 private:
  int kind_of(std::int64_t i, std::int64_t j) const { return labels_[i].value == labels_[j].value ? 1 : 0; }

  void count(int kind) {
    std::vector<Sum> sums(bins_ + 1);
    for (std::int64_t i = 0; i < labels_.size(); ++i) {
      for (std::int64_t j = 0; j < i; ++j) {
        if (kind_of(i, j) != kind) continue;
        ++pairs_[kind];
        const Inexact place = places_[i * labels_.size() + j];
        const int below = static_cast<int>(place.value);
        for (int node = std::max(below - 1, 0); node <= std::min(below + 2, bins_); ++node) {
          sums[node] += positive_part(1 - abs(place - node));
        }
      }
    }
    for (const Sum& sum : sums) shares_[kind].push_back(sum.total() / pairs_[kind]);
  }

  Array labels_;
  int bins_;
  /// Each pair's cosine, in steps from -1.
  Array places_;
  std::array<double, 2> pairs_{};
  std::array<std::vector<Inexact>, 2> shares_;
};

}  // namespace

Array cosine_loss(const Array& a, const Array& b, const Array& labels, double margin) {
  require_size("the second argument", b.size(), a.size());
  Array terms(a.rows());
  for (std::int64_t row = 0; row < terms.size(); ++row) {
    const Inexact cosine = angle_of(a, b, row).cosine;
    terms[row] = labels[row].value > 0 ? 1 - cosine : positive_part(cosine - margin);
  }
  return terms;
}

Arrays cosine_loss_backward(const Array& a, const Array& b, const Array& labels, double margin,
                            const Array& gradient) {
  Arrays by{Array(a.shape), Array(b.shape)};
  for (std::int64_t row = 0; row < labels.size(); ++row) {
    const auto [a_square, b_square, lengths, cosine] = angle_of(a, b, row);
    const Inexact g = gradient[row] * (labels[row].value > 0 ? -1 : heaviside(cosine - margin));
    for (std::int64_t i = row * a.width(); i < (row + 1) * a.width(); ++i) {
      by[0][i] = g * (b[i] / lengths - cosine * a[i] / a_square);
      by[1][i] = g * (a[i] / lengths - cosine * b[i] / b_square);
    }
  }
  return by;
}

Array contrastive_loss(const Array& a, const Array& b, const Array& labels, double margin) {
  Array terms = distances(a, b, 2, 0).lengths;
  for (std::int64_t row = 0; row < terms.size(); ++row) {
    const Inexact stretch = labels[row].value > 0 ? terms[row] : positive_part(margin - terms[row]);
    terms[row] = 0.5 * stretch * stretch;
  }
  return terms;
}

Arrays contrastive_loss_backward(const Array& a, const Array& b, const Array& labels, double margin,
                                 const Array& gradient) {
  const auto [lengths, slopes] = distances(a, b, 2, 0);
  Arrays by{Array(a.shape), Array(b.shape)};
  for (std::int64_t i = 0; i < a.size(); ++i) {
    const std::int64_t row = i / a.width();
    const Inexact pull = labels[row].value > 0 ? lengths[row] : -positive_part(margin - lengths[row]);
    by[0][i] = gradient[row] * pull * slopes[i];
    by[1][i] = -by[0][i];
  }
  return by;
}

Array triplet_loss(const Triplet& loss, const Array& anchor, const Array& positive, const Array& negative) {
  Array terms = triangles(loss, anchor, positive, negative).excess;
  for (Inexact& term : terms.values) term = positive_part(term);
  return terms;
}

Arrays triplet_loss_backward(const Triplet& loss, const Array& anchor, const Array& positive,
                             const Array& negative, const Array& gradient) {
  const Triangles t = triangles(loss, anchor, positive, negative);
  Arrays by(3, Array(anchor.shape));
  for (std::int64_t i = 0; i < anchor.size(); ++i) {
    const std::int64_t row = i / anchor.width();
    const Inexact g = gradient[row] * heaviside(t.excess[row]), near = t.positive.slopes[i];
    const Inexact far = (1 - t.swapped[row]) * t.negative.slopes[i],
                  across = t.swapped[row] * t.across.slopes[i];
    by[0][i] = g * (near - far);
    by[1][i] = g * (-near - across);
    by[2][i] = g * (far + across);
  }
  return by;
}

Array histogram_loss(const Array& embeddings, const Array& labels, int bins) {
  const Histograms histograms(embeddings, labels, bins);
  Array term(Shape{});
  if (histograms.has_both_kinds()) term[0] = histograms.loss();
  return term;
}

Array histogram_loss_backward(const Array& embeddings, const Array& labels, int bins, const Array& gradient) {
  const Histograms histograms(embeddings, labels, bins);
  if (!histograms.has_both_kinds()) return Array(embeddings.shape);
  const std::int64_t rows = labels.size(), width = embeddings.width();
  Array slopes({rows, rows});
  for (std::int64_t i = 0; i < slopes.size(); ++i) {
    if (i / rows != i % rows) slopes[i] = gradient[0] * histograms.slope(i / rows, i % rows);
  }
  // Through u = e / |e|, a gradient g becomes (g - u (u . g)) / |e|.
  const Array& units = histograms.units;
  Array g = times_transpose(slopes, transpose(units));
  for (std::int64_t row = 0; row < rows; ++row) {
    const Inexact along = row_product(units, g, row);
    for (std::int64_t i = row * width; i < (row + 1) * width; ++i) {
      g[i] = (g[i] - units[i] * along) / histograms.lengths[row];
    }
  }
  return g;
}

}  // namespace gridkeel::reference::layers

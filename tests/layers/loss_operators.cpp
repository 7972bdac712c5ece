// The table's losses.

#include <algorithm>
#include <cmath>

#include "gridkeel/reference/layers/elementwise.hpp"
#include "gridkeel/reference/layers/losses.hpp"
#include "layers/operators.hpp"

namespace gridkeel::testing {
namespace {

using Kind = exact::PairLoss::Kind;

double width_of(const Extents& shape) {
  return shape.empty() ? 1 : static_cast<double>(std::max<Index>(shape.back(), 1));
}

/// A row adds up to about 1.
Values probabilities(Random& random, Index count, const Extents& shape) {
  return random.uniform(count, 0.05 / width_of(shape), 2 / width_of(shape));
}

/// Two rows lie about 0.8 apart.
Values embeddings(Random& random, Index count, const Extents& shape) {
  const double most = 1 / std::sqrt(width_of(shape));
  return random.uniform(count, -most, most);
}

Values signs(Random& random, Index count, const Extents& /*shape*/) {
  Values values(count);
  for (double& value : values) value = random.coin() ? 1 : -1;
  return values;
}

Input labels_between(Index least, Index most) {
  return {"labels",
          [=](Random& random, Index count, const Extents&) { return random.whole(count, least, most); },
          rows_shape, Role::labels, false};
}

Operator as_loss(Operator entry, bool term_for_each_row) {
  entry.result = Result::terms;
  if (term_for_each_row) {
    entry.fit = with_rows;
    entry.result_shape = rows_shape;
  }
  return entry;
}

/// For the functions that take two tensors, and options that begin with the reduction.
template <class Options, class Backward>
Operator pair_loss(const char* function, const char* variant,
                   void (*forward)(const Device&, const ml::ConstTensorView&, const ml::ConstTensorView&,
                                   const ml::TensorView&, const Options&),
                   Backward backward, const Options& options, const exact::PairLoss& loss,
                   const Domain& first, const Domain& second) {
  const auto reducing = [=](const Call& c) {
    Options chosen = options;
    chosen.reduction = c.reduction;
    return chosen;
  };
  return as_loss(
      {function,
       variant,
       {{"first", first}, {"second", second}},
       [=](const Call& c) { forward(c.device, *c.in[0], *c.in[1], c.out, reducing(c)); },
       [=](const Call& c) { backward(c.device, *c.in[0], *c.in[1], c.out, {c.by[0], c.by[1]}, reducing(c)); },
       [=](const Problem& p) { return exact::pair_loss(loss, p.in[0], p.in[1]); },
       [=](const Problem& p, const Array& g) {
         return exact::pair_loss_backward(loss, p.in[0], p.in[1], g);
       }},
      loss.kind == Kind::jensen_shannon || loss.kind == Kind::total_variation);
}

Operator labelled_pairs(const char* variant, bool cosine, std::optional<double> margin) {
  const double actual = margin.value_or(cosine ? 0 : 1);
  return as_loss(
      {cosine ? "cosine_loss" : "contrastive_loss",
       variant,
       {{"a", embeddings}, {"b", embeddings}, labels_between(-1, 2)},
       [=](const Call& c) {
         (cosine ? ml::cosine_loss : ml::contrastive_loss)(c.device, *c.in[0], *c.in[1], *c.in[2], c.out,
                                                           {c.reduction, margin});
       },
       [=](const Call& c) {
         (cosine ? ml::cosine_loss_backward : ml::contrastive_loss_backward)(
             c.device, *c.in[0], *c.in[1], *c.in[2], c.out, {c.by[0], c.by[1]}, {c.reduction, margin});
       },
       [=](const Problem& p) {
         return (cosine ? exact::cosine_loss : exact::contrastive_loss)(p.in[0], p.in[1], p.in[2], actual);
       },
       [=](const Problem& p, const Array& g) {
         return (cosine ? exact::cosine_loss_backward : exact::contrastive_loss_backward)(p.in[0], p.in[1],
                                                                                          p.in[2], actual, g);
       }},
      true);
}

/// Enough rows for pairs of both kinds, and few enough for the reference.
std::optional<Extents> for_histograms(const Extents& shape) {
  std::optional<Extents> matrix = as_matrix(shape);
  if (!matrix) return matrix;
  Index& rows = (*matrix)[0];
  if (rows > 0) rows = std::clamp<Index>(rows, 4, 300);
  if (rows * count_of(*matrix) > 5'000'000) return std::nullopt;
  return matrix;
}

Operator histogram_loss(const char* variant, const ml::HistogramLossOptions& options) {
  return {"histogram_loss",
          variant,
          {{"embeddings", between(-1, 1)}, labels_between(-1, 1)},
          [=](const Call& c) { ml::histogram_loss(c.device, *c.in[0], *c.in[1], c.out, options); },
          [=](const Call& c) {
            ml::histogram_loss_backward(c.device, *c.in[0], *c.in[1], c.out, *c.by[0], options);
          },
          [=](const Problem& p) { return exact::histogram_loss(p.in[0], p.in[1], options.bins); },
          [=](const Problem& p, const Array& g) {
            return Arrays{exact::histogram_loss_backward(p.in[0], p.in[1], options.bins, g)};
          },
          for_histograms,
          scalar_shape,
          Result::number};
}

/// The first and the last class are favoured, and a row in eight is ignored, though not the first.
Input class_labels(Index ignore_index) {
  const auto draw = [=](Random& random, Index count, const Extents& shape) {
    const Index last = shape.back() - 1;
    Values labels(count, static_cast<double>(ignore_index));
    for (Index row = 0; row < count && last >= 0; ++row) {
      const Index choice = random.between(row == 0 ? 1 : 0, 7);
      if (choice > 0)
        labels[row] = static_cast<double>(choice == 1 ? 0 : choice == 2 ? last : random.between(0, last));
    }
    return labels;
  };
  return {"labels", draw, rows_shape, Role::labels, false};
}

ml::CrossEntropyOptions options_of(const Classes& classes, const Call& c) {
  return {c.reduction, c.in[2], classes.ignore_index, classes.smoothing};
}

exact::CrossEntropy definition_of(const Classes& classes, const Problem& p) {
  return {p.in[2], classes.ignore_index, classes.smoothing};
}

/// What passes between two calls is rounded to the type.
Array stored(Array array, Type type) {
  for (exact::Inexact& x : array.values) x.error += rounding_error(type, std::abs(x.value) + x.error);
  return array;
}

Array logits_of(const Problem& p) {
  return stored(exact::add(times_transpose(p.in[0], p.in[3]), p.in[4], p.shape), p.type);
}

Arrays linear_gradients(const Classes& classes, const Problem& p, const Array& g) {
  const Arrays by = exact::cross_entropy_backward(definition_of(classes, p), logits_of(p), p.in[1], g);
  const Array by_logits = stored(by[0], p.type);
  const auto columns = [](const Array& array) { return transpose(reshape(array, *as_matrix(array.shape))); };
  return {times_transpose(by_logits, transpose(p.in[3])), by[1], Array(p.in[2].shape),
          times_transpose(columns(by_logits), columns(p.in[0])), sum_to(by_logits, p.in[4].shape)};
}

}  // namespace

Operator triplet_operator(const std::string& variant, const ml::TripletOptions& options) {
  const exact::Triplet loss{options.margin, options.p, options.epsilon, options.swap};
  const auto rows = [](const Call& c) { return ml::Triplets{*c.in[0], *c.in[1], *c.in[2]}; };
  const auto reducing = [=](const Call& c) {
    return ml::TripletOptions{c.reduction, options.margin, options.p, options.epsilon, options.swap};
  };
  return as_loss({"triplet_loss",
                  variant,
                  {{"anchor", embeddings}, {"positive", embeddings}, {"negative", embeddings}},
                  [=](const Call& c) { ml::triplet_loss(c.device, rows(c), c.out, reducing(c)); },
                  [=](const Call& c) {
                    ml::triplet_loss_backward(c.device, rows(c), c.out, {c.by[0], c.by[1], c.by[2]},
                                              reducing(c));
                  },
                  [=](const Problem& p) { return exact::triplet_loss(loss, p.in[0], p.in[1], p.in[2]); },
                  [=](const Problem& p, const Array& g) {
                    return exact::triplet_loss_backward(loss, p.in[0], p.in[1], p.in[2], g);
                  }},
                 true);
}

Operator cross_entropy_operator(const std::string& variant, const Classes& classes) {
  const Input weights{"class weights", between(0.25, 2), row_shape, Role::parameter, false};
  const Input target =
      classes.probabilities ? Input{"target", probabilities} : class_labels(classes.ignore_index);
  Operator entry{
      "cross_entropy",
      variant,
      {{"logits", between(-8, 8)}, target, classes.weighted ? weights : absent(weights, 1, false)},
      [=](const Call& c) { ml::cross_entropy(c.device, *c.in[0], *c.in[1], c.out, options_of(classes, c)); },
      [=](const Call& c) {
        ml::cross_entropy_backward(c.device, *c.in[0], *c.in[1], c.out, {c.by[0], c.by[1]},
                                   options_of(classes, c));
      },
      [=](const Problem& p) { return exact::cross_entropy(definition_of(classes, p), p.in[0], p.in[1]); },
      [=](const Problem& p, const Array& g) {
        return exact::cross_entropy_backward(definition_of(classes, p), p.in[0], p.in[1], g);
      }};
  if (!classes.probabilities) {
    entry.mean_divisor = [=](const Problem& p) {
      return exact::total_weight(definition_of(classes, p), p.in[1]);
    };
  }
  return as_loss(entry, true);
}

Operator linear_cross_entropy_operator(const std::string& variant, const LinearLayer& layer,
                                       const Classes& classes) {
  Operator entry = cross_entropy_operator(variant, classes);
  entry.function = "linear_cross_entropy";
  entry.inputs[0] = {"x", between(-1, 1), [=](Extents shape) {
                       shape.back() = layer.inputs;
                       return shape;
                     }};
  entry.inputs.push_back(
      {"weight", between(-1, 1), [=](const Extents& shape) { return Extents{shape.back(), layer.inputs}; }});
  entry.inputs.back().gradient_role = Role::parameter;
  const Input bias{"bias", between(-1, 1), row_shape, Role::parameter};
  entry.inputs.push_back(layer.biased ? bias : absent(bias, 0, true));
  const auto classifier = [=](const Call& c) {
    ml::Classifier made{*c.in[3], c.in[4]};
    if (layer.logit_bytes) made.logit_bytes = *layer.logit_bytes;
    return made;
  };
  entry.forward = [=](const Call& c) {
    ml::linear_cross_entropy(c.device, *c.in[0], classifier(c), *c.in[1], c.out, options_of(classes, c));
  };
  entry.backward = [=](const Call& c) {
    ml::linear_cross_entropy_backward(c.device, *c.in[0], classifier(c), *c.in[1], c.out,
                                      {c.by[0], c.by[3], c.by[4]}, options_of(classes, c));
  };
  entry.reference = [=](const Problem& p) {
    return exact::cross_entropy(definition_of(classes, p), logits_of(p), p.in[1]);
  };
  entry.reference_backward = [=](const Problem& p, const Array& g) {
    return linear_gradients(classes, p, g);
  };
  entry.fit = [=](const Extents& shape) {
    return count_of(shape) * layer.inputs > 5'000'000 ? std::nullopt : with_rows(shape);
  };
  return entry;
}

std::vector<Operator> loss_operators() {
  const Domain any = between(-2, 2), logarithms = between(-6, 0);
  return {
      pair_loss("mse_loss", "", ml::mse_loss, ml::mse_loss_backward, {}, {Kind::squared}, any, any),
      pair_loss("huber_loss", "", ml::huber_loss, ml::huber_loss_backward, {}, {Kind::huber, 1}, any, any),
      pair_loss("huber_loss", "narrow", ml::huber_loss, ml::huber_loss_backward, {.delta = 0.3},
                {Kind::huber, 0.3}, any, any),
      pair_loss("hinge_loss", "", ml::hinge_loss, ml::hinge_loss_backward, {}, {Kind::hinge, 1}, any, signs),
      pair_loss("hinge_loss", "narrow", ml::hinge_loss, ml::hinge_loss_backward, {.margin = 0.25},
                {Kind::hinge, 0.25}, any, signs),
      pair_loss("kl_divergence", "", ml::kl_divergence, ml::kl_divergence_backward, {}, {Kind::kl},
                logarithms, probabilities),
      pair_loss("kl_divergence", "of logarithms", ml::kl_divergence, ml::kl_divergence_backward,
                {.log_target = true}, {Kind::kl_of_logs}, logarithms, logarithms),
      pair_loss("js_divergence", "", ml::js_divergence, ml::js_divergence_backward, {},
                {Kind::jensen_shannon}, probabilities, probabilities),
      pair_loss("total_variation_distance", "", ml::total_variation_distance,
                ml::total_variation_distance_backward, {}, {Kind::total_variation}, probabilities,
                probabilities),
      labelled_pairs("", true, {}),
      labelled_pairs("with a margin", true, -0.25),
      labelled_pairs("", false, {}),
      labelled_pairs("with a margin", false, 0.8),
      triplet_operator("", {}),
      triplet_operator("swapping", {.margin = 0.05, .swap = true}),
      triplet_operator("in the 1-norm", {.margin = 0.5, .p = 1, .epsilon = 0.01}),
      triplet_operator("in the 3-norm, swapping", {.margin = 0.25, .p = 3, .swap = true}),
      triplet_operator("in the 1.5-norm", {.p = 1.5, .epsilon = 0}),
      histogram_loss("", {}),
      histogram_loss("of one bin", {1}),
      histogram_loss("of few bins", {7}),
      histogram_loss("of the most bins", {4096}),
      cross_entropy_operator("", {.weighted = true, .smoothing = 0.1}),
      cross_entropy_operator("plain", {}),
      cross_entropy_operator("ignoring a class", {.weighted = true, .ignore_index = 0}),
      cross_entropy_operator("all smoothing", {.smoothing = 1, .ignore_index = 1 << 30}),
      cross_entropy_operator("of probabilities", {.probabilities = true}),
      cross_entropy_operator("of weighted probabilities",
                             {.probabilities = true, .weighted = true, .smoothing = 0.2}),
      linear_cross_entropy_operator("", {3}, {.weighted = true, .smoothing = 0.1}),
      linear_cross_entropy_operator("plain, in chunks", {16, false, 1000}, {})};
}

}  // namespace gridkeel::testing

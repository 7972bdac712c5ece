// The table's softmaxes and norms.

#include <algorithm>

#include "gridkeel/ml/normalization.hpp"
#include "gridkeel/reference/layers/normalization.hpp"
#include "layers/operators.hpp"

namespace gridkeel::testing {
namespace {

/// Puts axes of 2 in front, as needed.
auto with_rank(Index rank) {
  return [=](Extents shape) {
    while (std::ssize(shape) < rank) shape.insert(shape.begin(), 2);
    return shape;
  };
}

Operator softmax(const char* variant, bool logarithm, int axis) {
  Operator entry{
      logarithm ? "log_softmax" : "softmax",
      variant,
      {{"x", between(-8, 8)}},
      [=](const Call& c) { (logarithm ? ml::log_softmax : ml::softmax)(c.device, *c.in[0], c.out, axis); },
      [=](const Call& c) {
        (logarithm ? ml::log_softmax_backward : ml::softmax_backward)(c.device, *c.in[0], c.out, *c.by[0],
                                                                      axis);
      },
      [=](const Problem& p) { return (logarithm ? exact::log_softmax : exact::softmax)(p.in[0], axis); },
      [=](const Problem& p, const Array& g) {
        return Arrays{(logarithm ? exact::log_softmax_backward : exact::softmax_backward)(p.in[0], g, axis)};
      },
      with_rank(axis < 0 ? -axis : axis + 1)};
  entry.kept = Kept::result;
  entry.in_place_inputs = 1;
  return entry;
}

Operator norm(const char* variant, bool centred, const std::string& given, std::optional<double> epsilon = {},
              int axes = 1) {
  const ShapeRule row = [=](const Extents& shape) { return Extents(shape.end() - axes, shape.end()); };
  const std::vector<Input> parameters = affine(row, given, true);
  const auto options = [=](const Call& c) { return ml::NormOptions{c.in[1], c.in[2], epsilon, axes}; };
  const auto definition = [=](const Problem& p) {
    return exact::Norm{p.in[1].size(), centred, epsilon.value_or(centred ? 1e-5 : 0x1p-23)};
  };
  Operator entry{centred ? "layer_norm" : "rms_norm",
                 variant,
                 {{"x", between(-2, 3)}, parameters[0], parameters[1]},
                 [=](const Call& c) {
                   (centred ? ml::layer_norm : ml::rms_norm)(c.device, *c.in[0], c.out, options(c));
                 },
                 [=](const Call& c) {
                   (centred ? ml::layer_norm_backward : ml::rms_norm_backward)(
                       c.device, *c.in[0], c.out, {c.by[0], c.by[1], c.by[2]}, options(c));
                 },
                 [=](const Problem& p) { return exact::normalize(definition(p), p.in[0], p.in[1], p.in[2]); },
                 [=](const Problem& p, const Array& g) {
                   return exact::normalize_backward(definition(p), p.in[0], p.in[1], p.in[2], g);
                 },
                 with_rank(axes)};
  entry.in_place_inputs = 1;
  return entry;
}

/// Makes each row a group of a few channels, with two groups to a sample if the rows pair off.
Extents in_groups(const Extents& shape) {
  const Extents matrix = *as_matrix(with_rank(1)(shape));
  const Index rows = matrix[0], width = matrix[1], groups = rows % 2 == 0 ? 2 : 1;
  Index channels = 5;
  while (width % channels != 0) --channels;
  return {rows / groups, groups * channels, width / channels};
}

Operator group_norm(const char* variant, const std::string& given, double epsilon, const ShapeRule& fit,
                    Index (*groups_of)(Index channels)) {
  const std::vector<Input> parameters =
      affine([](const Extents& shape) { return Extents{shape[1]}; }, given, true);
  const auto groups = [=](const Call& c) { return c.out.rank() < 2 ? 1 : groups_of(c.out.extent(1)); };
  const auto options = [=](const Call& c) { return ml::GroupNormOptions{c.in[1], c.in[2], epsilon}; };
  const auto definition = [=](const Problem& p) {
    return exact::Norm{count_of({p.shape.begin() + 1, p.shape.end()}) / groups_of(p.shape[1]), true, epsilon};
  };
  const auto by_channel = [](const Problem& p, int input) {
    Extents shape(p.shape.size() - 1, 1);
    shape[0] = p.shape[1];
    return reshape(p.in[input], shape);
  };
  Operator entry{"group_norm",
                 variant,
                 {{"x", between(-2, 3)}, parameters[0], parameters[1]},
                 [=](const Call& c) { ml::group_norm(c.device, *c.in[0], groups(c), c.out, options(c)); },
                 [=](const Call& c) {
                   ml::group_norm_backward(c.device, *c.in[0], groups(c), c.out, {c.by[0], c.by[1], c.by[2]},
                                           options(c));
                 },
                 [=](const Problem& p) {
                   return exact::normalize(definition(p), p.in[0], by_channel(p, 1), by_channel(p, 2));
                 },
                 [=](const Problem& p, const Array& g) {
                   return exact::normalize_backward(definition(p), p.in[0], by_channel(p, 1),
                                                    by_channel(p, 2), g);
                 },
                 [=](const Extents& shape) {
                   Extents fitted = fit(shape);
                   fitted.resize(std::min<std::size_t>(fitted.size(), 7));  // The most that it takes.
                   return fitted;
                 }};
  entry.in_place_inputs = 1;
  return entry;
}

/// Without iterations, u and v are the constants that the backward pass takes them for.
Operator spectral_norm() {
  return {"spectral_norm",
          "",
          {{"weight", between(-0.25, 1)},
           {"u", between(0.1, 1), rows_shape, Role::state, false},
           {"v", between(0.1, 1), row_shape, Role::state, false}},
          [](const Call& c) {
            ml::spectral_norm(c.device, *c.in[0], *c.in[1], *c.in[2], c.out, {}, {.iterations = 0});
          },
          [](const Call& c) {
            ml::spectral_norm_backward(c.device, *c.in[0], *c.in[1], *c.in[2], c.out, *c.by[0]);
          },
          [](const Problem& p) { return exact::spectral_norm(p.in[0], p.in[1], p.in[2]); },
          [](const Problem& p, const Array& g) {
            return Arrays{exact::spectral_norm_backward(p.in[0], p.in[1], p.in[2], g)};
          },
          as_matrix};
}

}  // namespace

std::vector<Operator> norm_operators() {
  return {softmax("", false, -1),
          softmax("along the first axis", false, 0),
          softmax("along the last axis but one", false, -2),
          softmax("", true, -1),
          softmax("along the second axis", true, 1),
          norm("", true, "wb"),
          norm("bare", true, ""),
          norm("over two axes", true, "w", 0.25, 2),
          norm("with a bias alone", true, "b", 1e-3),
          norm("", false, "wb"),
          norm("bare", false, ""),
          norm("over two axes", false, "w", 0.25, 2),
          group_norm("", "wb", 1e-5, in_groups,
                     [](Index channels) -> Index { return channels > 5 || channels == 2 ? 2 : 1; }),
          group_norm("bare, in one group", "", 1e-5, with_rank(2), [](Index) -> Index { return 1; }),
          group_norm("a group for each channel", "w", 0.25, with_rank(3),
                     [](Index channels) { return std::max<Index>(channels, 1); }),
          group_norm("in up to three groups", "b", 1e-3, with_rank(2),
                     [](Index channels) -> Index { return channels % 3 == 0 ? 3 : 2 - channels % 2; }),
          spectral_norm()};
}

}  // namespace gridkeel::testing

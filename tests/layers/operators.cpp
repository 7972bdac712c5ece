// The table, and its elementwise operators.

#include "layers/operators.hpp"

#include <stdexcept>

#include "gridkeel/ml/elementwise.hpp"
#include "gridkeel/reference/layers/elementwise.hpp"

namespace gridkeel::testing {
namespace {

using ml::Activation;

/// With an extent of 1 on one axis, if there is such an axis. Axis -1 is the last.
ShapeRule flat_along(int axis) {
  return [=](Extents shape) {
    const Index at = axis < 0 ? axis + std::ssize(shape) : axis;
    if (at >= 0 && at < std::ssize(shape)) shape[at] = 1;
    return shape;
  };
}

/// The two enumerations are in one order.
exact::Activation to_exact(Activation activation, const ml::ActivationOptions& options = {}) {
  return {static_cast<exact::Curve>(activation), options.negative_slope, options.alpha, options.beta,
          options.threshold};
}

Operator add(const char* variant, double alpha, const ShapeRule& a, const ShapeRule& b) {
  return {"add",
          variant,
          {{"a", between(-2, 2), a}, {"b", between(-2, 2), b}},
          [=](const Call& c) { ml::add(c.device, *c.in[0], *c.in[1], c.out, alpha); },
          [=](const Call& c) { ml::add_backward(c.device, c.out, {c.by[0], c.by[1]}, alpha); },
          [=](const Problem& p) { return exact::add(p.in[0], p.in[1], p.shape, alpha); },
          [=](const Problem& p, const Array& g) {
            return exact::add_backward(p.in[0].shape, p.in[1].shape, g, alpha);
          }};
}

Operator multiply(const char* variant, const ShapeRule& a, const ShapeRule& b) {
  return {
      "multiply",
      variant,
      {{"a", between(-2, 2), a}, {"b", between(-2, 2), b}},
      [](const Call& c) { ml::multiply(c.device, *c.in[0], *c.in[1], c.out); },
      [](const Call& c) { ml::multiply_backward(c.device, *c.in[0], *c.in[1], c.out, {c.by[0], c.by[1]}); },
      [](const Problem& p) { return exact::multiply(p.in[0], p.in[1], p.shape); },
      [](const Problem& p, const Array& g) { return exact::multiply_backward(p.in[0], p.in[1], g); }};
}

std::vector<Operator> arithmetic() {
  std::vector<Operator> table{add("", -0.3, whole_shape, row_shape),
                              add("of one shape", 1, whole_shape, whole_shape),
                              add("a column to a row", 2, flat_along(-1), row_shape),
                              add("to a row", -0.5, row_shape, whole_shape),
                              add("to a scalar", 1, scalar_shape, whole_shape),
                              add("across middle axes", 0, flat_along(1), flat_along(0)),
                              multiply("", whole_shape, whole_shape),
                              multiply("a row", row_shape, whole_shape),
                              multiply("a row by a column", row_shape, flat_along(-1)),
                              multiply("by a scalar", whole_shape, scalar_shape),
                              multiply("across middle axes", flat_along(0), flat_along(1))};
  for (Operator& entry : table) {
    entry.in_place_inputs = 2;
    if (entry.function == "add") entry.kept = Kept::nothing;
  }
  return table;
}

Operator gated_unit(const char* variant, Activation activation) {
  return {"gated_unit",
          variant,
          {{"gate", between(-6, 6)}, {"value", between(-2, 2)}},
          [=](const Call& c) { ml::gated_unit(c.device, activation, *c.in[0], *c.in[1], c.out); },
          [=](const Call& c) {
            ml::gated_unit_backward(c.device, activation, *c.in[0], *c.in[1], c.out, {c.by[0], c.by[1]});
          },
          [=](const Problem& p) { return exact::gated_unit(to_exact(activation), p.in[0], p.in[1]); },
          [=](const Problem& p, const Array& g) {
            return exact::gated_unit_backward(to_exact(activation), p.in[0], p.in[1], g);
          }};
}

Operator dynamic_tanh(const char* variant, const ShapeRule& shape, const std::string& given) {
  const std::vector<Input> parameters = affine(shape, given, false);
  const Input alpha{"alpha", between(0.2, 1.5), [](const Extents&) { return Extents{1}; }, Role::parameter};
  const auto layer = [](const Call& c) { return ml::DynamicTanh{*c.in[1], c.in[2], c.in[3]}; };
  return {"dynamic_tanh",
          variant,
          {{"x", between(-4, 4)}, alpha, parameters[0], parameters[1]},
          [=](const Call& c) { ml::dynamic_tanh(c.device, *c.in[0], layer(c), c.out); },
          [=](const Call& c) {
            ml::dynamic_tanh_backward(c.device, *c.in[0], layer(c), c.out,
                                      {c.by[0], c.by[1], c.by[2], c.by[3]});
          },
          [](const Problem& p) { return exact::dynamic_tanh(p.in[0], p.in[1], p.in[2], p.in[3]); },
          [](const Problem& p, const Array& g) {
            return exact::dynamic_tanh_backward(p.in[0], p.in[1], p.in[2], p.in[3], g);
          }};
}

std::vector<Operator> curves() {
  return {activation_operator("", Activation::gelu),
          activation_operator("none", Activation::none),
          activation_operator("relu", Activation::relu),
          activation_operator("gelu_tanh", Activation::gelu_tanh),
          activation_operator("swish", Activation::swish),
          activation_operator("leaky_relu", Activation::leaky_relu),
          activation_operator("steep leaky_relu", Activation::leaky_relu, {.negative_slope = -1.7}),
          activation_operator("elu", Activation::elu),
          activation_operator("deep elu", Activation::elu, {.alpha = 2.3}),
          activation_operator("mish", Activation::mish),
          activation_operator("softplus", Activation::softplus),
          activation_operator("sharp softplus", Activation::softplus, {.beta = 2, .threshold = 3}),
          activation_operator("mirrored softplus", Activation::softplus, {.beta = -0.5, .threshold = 2}),
          activation_operator("sigmoid", Activation::sigmoid),
          activation_operator("hard_sigmoid", Activation::hard_sigmoid),
          activation_operator("tanh", Activation::tanh),
          gated_unit("", Activation::swish),
          gated_unit("gelu", Activation::gelu),
          gated_unit("gelu_tanh", Activation::gelu_tanh),
          dynamic_tanh("", row_shape, "wb"),
          dynamic_tanh("bare", row_shape, ""),
          dynamic_tanh("a weight for each row", flat_along(-1), "w"),
          dynamic_tanh("a bias for each element", whole_shape, "b")};
}

}  // namespace

Extents whole_shape(Extents shape) { return shape; }
Extents scalar_shape(const Extents& /*shape*/) { return {}; }

Extents row_shape(Extents shape) {
  if (!shape.empty()) shape.erase(shape.begin(), shape.end() - 1);
  return shape;
}

Extents rows_shape(Extents shape) {
  shape.pop_back();
  return shape;
}

std::optional<Extents> with_rows(Extents shape) {
  if (shape.empty()) return std::nullopt;
  return shape;
}

std::optional<Extents> as_matrix(const Extents& shape) {
  if (shape.empty()) return std::nullopt;
  return Extents{count_of(rows_shape(shape)), shape.back()};
}

Domain between(double least, double most) {
  return [=](Random& random, Index count, const Extents&) { return random.uniform(count, least, most); };
}

Input absent(Input parameter, double value, bool has_gradient) {
  parameter.domain = between(value, value);
  parameter.has_gradient = has_gradient;
  parameter.given = false;
  return parameter;
}

std::vector<Input> affine(const ShapeRule& shape, const std::string& given, bool gradients_anyway) {
  const Input weight{"weight", between(-2, 2), shape, Role::parameter},
      bias{"bias", between(-1, 1), shape, Role::parameter};
  return {given.find('w') != std::string::npos ? weight : absent(weight, 1, gradients_anyway),
          given.find('b') != std::string::npos ? bias : absent(bias, 0, gradients_anyway)};
}

Operator activation_operator(const std::string& variant, Activation activation,
                             const ml::ActivationOptions& options) {
  Operator entry{
      "activate",
      variant,
      {{"x", between(-8, 8)}},
      [=](const Call& c) { ml::activate(c.device, activation, *c.in[0], c.out, options); },
      [=](const Call& c) { ml::activate_backward(c.device, activation, *c.in[0], c.out, *c.by[0], options); },
      [=](const Problem& p) { return exact::activate(to_exact(activation, options), p.in[0]); },
      [=](const Problem& p, const Array& g) {
        return Arrays{exact::activate_backward(to_exact(activation, options), p.in[0], g)};
      }};
  entry.in_place_inputs = 1;
  entry.backward_in_place = true;
  return entry;
}

const std::vector<Operator>& all_operators() {
  static const std::vector<Operator> table = [] {
    std::vector<Operator> entries;
    for (const auto& part : {arithmetic(), curves(), norm_operators(), loss_operators()}) {
      entries.insert(entries.end(), part.begin(), part.end());
    }
    return entries;
  }();
  return table;
}

const Operator& operator_named(const std::string& function, const std::string& variant) {
  for (const Operator& entry : all_operators()) {
    if (entry.function == function && entry.variant == variant) return entry;
  }
  throw std::invalid_argument("the table has no " + function + " " + variant);
}

}  // namespace gridkeel::testing

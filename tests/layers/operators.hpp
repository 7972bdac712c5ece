#pragma once

// The table of layer operators that drives the tests: how each is called, on what, and what it must give.

#include "dense/tensors.hpp"
#include "gridkeel/ml/activation.hpp"
#include "gridkeel/ml/losses.hpp"
#include "gridkeel/reference/layers/arrays.hpp"

namespace gridkeel::testing {

namespace exact = reference::layers;
using exact::Array;
using exact::Arrays;
using ml::Reduction;

/// A tensor's shape, from the operator's.
using ShapeRule = std::function<Extents(Extents)>;
Extents whole_shape(Extents shape);
/// The last axis alone.
Extents row_shape(Extents shape);
/// All axes but the last.
Extents rows_shape(Extents shape);
Extents scalar_shape(const Extents& shape);

/// Draws so many values for an input, knowing the operator's shape.
using Domain = std::function<Values(Random&, Index count, const Extents& shape)>;
Domain between(double least, double most);

enum class Role : std::uint8_t {
  data,       ///< Of the call's type.
  parameter,  ///< Of that type, or float.
  state,      ///< Float, and passed as writable.
  labels,
};

struct Input {
  const char* name;
  Domain domain;
  ShapeRule shape = whole_shape;
  Role role = Role::data;
  bool has_gradient = true;
  /// If not, the library is given nothing, and the reference the values that this stands for.
  bool given = true;
  /// The gradient's role, if not the same.
  std::optional<Role> gradient_role = {};
};

/// A parameter that is left out, and so counts as `value`.
Input absent(Input parameter, double value, bool has_gradient);
/// A weight and a bias. Those are given whose first letters are in `given`.
std::vector<Input> affine(const ShapeRule& shape, const std::string& given, bool gradients_anyway);

/// What the reference is given.
struct Problem {
  Type type;
  Extents shape;
  Arrays in = {};
};

using Views = std::vector<std::optional<ml::TensorView>>;

/// What the library is given.
struct Call {
  Device device;
  Views in;
  /// The result, or for a backward pass the gradient by it.
  ml::TensorView out;
  /// The gradient by each input.
  Views by = {};
  Reduction reduction = Reduction::none;
};

enum class Result : std::uint8_t {
  tensor,
  terms,  ///< A loss that takes a reduction. The reference gives its terms.
  number  ///< A loss that takes none.
};

/// What a backward pass takes for its inputs.
enum class Kept : std::uint8_t { inputs, result, nothing };

struct Operator {
  std::string function;
  /// Empty for the function's most general form, which the dearest tests keep to.
  std::string variant;
  std::vector<Input> inputs;
  std::function<void(const Call&)> forward, backward;
  std::function<Array(const Problem&)> reference;
  std::function<Arrays(const Problem&, const Array& gradient)> reference_backward;

  /// The operator's shape that is nearest to one asked for, if it has any.
  std::function<std::optional<Extents>(Extents)> fit = whole_shape;
  ShapeRule result_shape = whole_shape;
  Result result = Result::tensor;
  /// What a mean divides by, if not the number of terms.
  std::function<exact::Inexact(const Problem&)> mean_divisor = {};
  Kept kept = Kept::inputs;
  /// The result may be any of so many first inputs.
  int in_place_inputs = 0;
  /// Whether the gradient by the first input may be the gradient by the result.
  bool backward_in_place = false;
};

/// A `fit` for operators that need a last axis.
std::optional<Extents> with_rows(Extents shape);
/// A `fit` that joins all axes but the last.
std::optional<Extents> as_matrix(const Extents& shape);

const std::vector<Operator>& all_operators();
const Operator& operator_named(const std::string& function, const std::string& variant = "");

// Parts of the table, and entries for a test that has options of its own.

std::vector<Operator> norm_operators();
std::vector<Operator> loss_operators();
Operator activation_operator(const std::string& variant, ml::Activation activation,
                             const ml::ActivationOptions& options = {});
Operator triplet_operator(const std::string& variant, const ml::TripletOptions& options);

struct Classes {
  bool probabilities = false, weighted = false;
  double smoothing = 0;
  Index ignore_index = -100;
};

/// The inputs are the logits, the target and the class weights.
Operator cross_entropy_operator(const std::string& variant, const Classes& classes);

struct LinearLayer {
  Index inputs;
  bool biased = true;
  std::optional<Index> logit_bytes = {};
};

/// The operator's shape is the logits'. The inputs are x, the labels, the class weights, weight and bias.
Operator linear_cross_entropy_operator(const std::string& variant, const LinearLayer& layer,
                                       const Classes& classes);

}  // namespace gridkeel::testing

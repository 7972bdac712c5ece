#pragma once

// Holds an operator of the table to its reference.

#include <map>

#include "gridkeel/ml/normalization.hpp"
#include "layers/operators.hpp"

namespace gridkeel::testing {

inline const std::vector<Type> layer_types{Type::float32, Type::float16, Type::bfloat16};
inline const std::vector<Reduction> all_reductions{Reduction::mean, Reduction::sum, Reduction::none,
                                                   Reduction::batch_mean};

/// Which of the tensors that may be float are so.
enum class Floats : std::uint8_t { none, all, some };

struct Case {
  const Operator* op;
  Type type;
  /// As the operator's `fit` gives it.
  Extents shape;
  /// For the operators that take one.
  Reduction reduction = Reduction::none;
  Floats floats = Floats::none;
  /// Each tensor draws one of these. One that is written repeats no axis.
  std::vector<Layout> layouts = {{Spacing::packed}};
  /// Bit i asks for the gradient by input i.
  unsigned wanted = ~0U;
  /// The input that takes the result. With one, the backward pass is in place too if it may be.
  std::optional<int> overwritten = {};
  /// Values for some inputs, and for the gradient by the result, in place of random ones.
  std::map<int, Values> values = {};
  Values gradient = {};
  std::uint64_t seed = 1;
};

/// A case's tensors.
class Trial {
 public:
  Trial(const Device& device, const Case& chosen);

  Call forward_call() const;
  Call backward_call() const;
  /// Whether no tensor has changed.
  bool untouched() const;

  Problem problem;
  std::vector<std::optional<Tensor>> inputs, gradients;
  std::optional<Tensor> result, result_gradient;
  /// The reference's result, and for a backward pass that starts from it, the same in the case's type.
  Array expected;
  std::optional<Tensor> kept_result;

  /// The reference's gradients, for these tensors.
  Arrays expected_gradients() const;

 private:
  Device device_;
  Case case_;
};

/// The reference's result, reduced if it is a loss's terms.
Array expect_result(const Operator& op, const Problem& problem, Reduction reduction);
/// The reference's values, and the errors that the library is allowed.
Expected allowing(const Array& array);
/// check_close(), where a result beyond the type's range may be infinite.
void check_within(const char* what, const Values& actual, Expected expected, Type type);

struct Outcome {
  Values result;
  /// By each input.
  std::vector<Values> gradients;
};

/// Runs both passes twice. They must meet the reference, write nothing else, and repeat their bits.
Outcome check(const Device& device, const Case& chosen);
/// Checks the cases that thinned() keeps.
void check_all(const Device& device, const std::vector<Case>& cases, Index share);

using Operators = std::vector<const Operator*>;
/// The whole table, or each function's most general form.
Operators operators(bool general_only = false);
/// A case for each operator, shape that it can take, and type, with the other choices made at random.
std::vector<Case> cases_of(const Operators& chosen, const std::vector<Extents>& shapes,
                           const std::vector<Type>& types = layer_types);

// For what the table has no entry for.

/// The three quantisation functions, in each pair of types, for the tensor and by rows. See thinned().
void check_quantization(const Device& device, const std::vector<Extents>& shapes, Index share);
/// spectral_norm() with its iterations.
void check_power_iteration(const Device& device, Type type, const Extents& shape, const Layout& layout,
                           const ml::SpectralNormOptions& options);

}  // namespace gridkeel::testing

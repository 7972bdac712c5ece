#pragma once

// Runs a convolution forward and backward, and holds it against the reference.

#include "windows/convolution_cases.hpp"

namespace gridkeel::testing {

/// An empty bias is left out.
struct ConvolutionInputs {
  Values x, weight, bias, y_gradient;
};

/// y and the gradients. One that was not asked for is empty.
struct ConvolutionResults {
  Values y, x, weight, bias;
};

/// How the library is called.
struct ConvolutionCall {
  Type type = Type::float32;
  Arrangement x = {}, weight = {}, y = {}, y_gradient = {}, x_gradient = {}, weight_gradient = {};
  Spacing bias = Spacing::packed;
  /// That of the bias and its gradient, and that of the weight's gradient.
  bool float_bias = false, float_weight_gradient = false;
  bool winograd = false;
  bool wants_x = true, wants_weight = true, wants_bias = true;

  Type bias_type() const { return float_bias ? Type::float32 : type; }
  Type weight_gradient_type() const { return float_weight_gradient ? Type::float32 : type; }
};

std::ostream& operator<<(std::ostream& stream, const ConvolutionCall& call);

/// With any layout for each tensor, and any type that a parameter may have.
ConvolutionCall random_call(Type type, Random& random);

/// Their sums are exact in float, in any order, but not in 16 bits.
ConvolutionInputs whole_inputs(const ConvolutionShape& shape, Random& random, bool bias = true);
/// They fill the type's digits.
ConvolutionInputs real_inputs(const ConvolutionShape& shape, Type type, Random& random, bool bias = true);

ConvolutionResults exact_results(const ConvolutionShape& shape, const ConvolutionInputs& inputs);
ConvolutionResults run(const Device& device, const ConvolutionShape& shape, const ConvolutionInputs& inputs,
                       const ConvolutionCall& call);

/// Each result that was asked for is the exact one, rounded once.
void check_exact(const ConvolutionResults& found, const ConvolutionResults& exact,
                 const ConvolutionCall& call);
/// Each is within the error of a sum in float, or of Winograd's if the call may take that path.
void check_within_rounding(const Device& device, const ConvolutionShape& shape,
                           const ConvolutionInputs& inputs, const ConvolutionCall& call);
/// Ten times the usual error of a plain sum of so many terms, relative to the largest result.
Expected within_winograd_error(const Values& exact, Index terms);

}  // namespace gridkeel::testing

#pragma once

// Checks and times an operator that treats the places along its tensors' first axis, the rows, alike.

#include <functional>
#include <string>
#include <vector>

#include "dense/tensors.hpp"
#include "harness.hpp"

namespace gridkeel::bench {

using Values = std::vector<double>;
using Views = std::vector<ml::TensorView>;

struct Operand {
  ml::ElementType type;
  /// Those of one row, or of all of it if it is shared.
  std::vector<Index> extents;
  /// Whether all rows share it: a parameter, or a result that is reduced over them.
  bool shared = false;
  Placement placement = {};
  /// Of an input's normal values.
  float deviation = 1;
};

struct RowOperator {
  Index rows;
  std::vector<Operand> inputs, outputs;
  std::function<void(const Device&, const Views& inputs, const Views& outputs)> run;
  /// The outputs for the inputs of a few rows, in C order. Rows of zeros add nothing to a shared output.
  std::function<std::vector<Values>(const std::vector<Values>& inputs)> formula;
  /// Rewrites the inputs that normal values do not suit.
  std::function<void(const Device&, const Views& inputs)> prepare = {};
};

/// The relative error that a result of this type may have.
double max_error_of(ml::ElementType type);
/// Sets every element of a small packed tensor.
void fill(const Device& device, const ml::TensorView& tensor, float value);

enum class SpeedUnit : std::uint8_t { gigabytes_a_second, share_of_copy };

/// The speed counts every operand's bytes once, and the copy is of the largest. The error is the worst
/// output's on a sample of the rows, and NaN if any element was left unwritten.
Measurement measure_streaming(const Device& device, const RowOperator& op, SpeedUnit unit, double max_error);
/// Its first input's type decides the error that it may have.
Workload streaming_workload(const std::string& id, const RowOperator& op,
                            SpeedUnit unit = SpeedUnit::share_of_copy);

}  // namespace gridkeel::bench

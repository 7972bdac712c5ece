#pragma once

// How fold() shares out its work. An item walks a few steps, with one run in each: along its line, or across
// the lines of one folded axis. It leaves partial results, which a last step folds.

#include <functional>

#include "elementwise/sweep.hpp"
#include "tensor/divisor.hpp"

namespace gridkeel::ml {

struct FoldPlan {
  /// Its lines are those where walks start. An output is the caller's if one item finds all of an element.
  Sweep sweep;
  Divisor line_items = {};

  /// A walk has so many steps, or `last_steps` if it starts in `last_line` or later.
  int steps = 1, last_steps = 1;
  Index last_line = 0;
  /// A step's length in columns, and in each operand's elements.
  Index pitch = 0, strides[most_operands] = {};

  struct Delivery {
    /// If so an item leaves one result, and else one for each column of its run.
    bool folds_run;
    float factor;
  } deliveries[most_operands] = {};
};

/// What a plan needs to know of its kernel.
struct FoldKernel {
  /// The folded outputs are the operands from `first_output` on.
  int inputs, first_output, run;
  /// A bit for each input that must not change during a walk.
  unsigned steady_inputs;
  /// Else it keeps the greatest size.
  bool adds;
  std::function<void(const FoldPlan&)> launch;
};

void run_fold(const Device& device, const FoldKernel& kernel, const std::vector<Index>& extents,
              std::initializer_list<Argument> inputs, const std::vector<MaybeTensor>& outputs, float factor);

}  // namespace gridkeel::ml

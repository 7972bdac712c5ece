#pragma once

// A fold's last step: the partial results of all its outputs are folded together, since on a GPU each launch
// costs more than their bytes do.

#include <span>

#include "elementwise/sweep.hpp"

namespace gridkeel::ml {

constexpr int most_folded_outputs = 3;

/// Floats that fold into an output, so many for each of its elements.
struct Partials {
  float* values;
  Index parts;
  /// If so the values are [element, part], and else [part, element].
  bool has_parts_last;
  Operand output;
  /// With the output's strides first.
  SweepAxes elements;

  GK_HD const float* first_of(Index element) const {
    return values + (has_parts_last ? element * parts : element);
  }
  GK_HD Index part_stride() const { return has_parts_last ? 1 : elements.count; }

  GK_HD void deliver(Index element, float total) const {
    Index offset[1] = {};
    elements.add_offsets(element, offset);
    store_element(output.data, output.type, offset[0], total);
  }
};

/// Holds partial results until they are folded.
class PendingFolds {
 public:
  explicit PendingFolds(const Device& device) : device_(device) {}

  /// Each returns the room for the values. The output has a layer type.
  float* add(const Operand& output, const SweepAxes& elements, Index parts, bool has_parts_last);
  /// As [part, element]. For no output there is no room.
  float* add(const MaybeTensor& output, Index parts);

  /// output = factor * the sum, or the greatest if it does not add.
  void finish(bool adds, float factor) const;

 private:
  const Device& device_;
  std::vector<Buffer<float>> memory_;
  std::vector<Partials> partials_;
};

/// In a build with CUDA.
void finish_folds_on_gpu(const Device& device, std::span<const Partials> all, bool adds, float factor);

}  // namespace gridkeel::ml

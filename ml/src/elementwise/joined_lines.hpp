#pragma once

#include "elementwise/sweep.hpp"

namespace gridkeel::ml {

/// Packed lines that are no whole number of runs have ragged ends, and are misaligned against a parameter
/// that they share. So where there are many, several are taken as one, beside as many copies of the
/// parameter.
class JoinedLines {
 public:
  /// An output that the lines share is left to the caller.
  JoinedLines(const Device& device, const Sweep& sweep, int inputs, int run);

  /// The sweep as it was; or the joined lines, then a shorter one if any are left over.
  const std::vector<Sweep>& sweeps() const { return sweeps_; }

 private:
  std::vector<Sweep> sweeps_;
  std::vector<ScratchTensor> copies_;
};

}  // namespace gridkeel::ml

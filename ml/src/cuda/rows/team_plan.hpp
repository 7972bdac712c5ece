#pragma once

#include "gridkeel/core/device.hpp"

namespace gridkeel::ml {

constexpr int most_team_threads = 1024, most_team_blocks = 8;
/// How many totals one pass can fold.
constexpr int most_totals = 3;

/// How a GPU's threads share out rows. It does not depend on how many rows there are.
struct TeamPlan {
  /// A row has so many threads in each of so many blocks. Both are powers of two.
  int threads = 1, blocks = 1;
  /// Each thread has room for so many runs of each input.
  int held_runs = 1;
  /// Whether that is not all its runs, so that each pass loads them again.
  bool reloads = false;

  TeamPlan(const Device& device, Index row_runs, int inputs);

  /// Teams of a warp or less share a block.
  GK_HD int block_threads() const { return threads <= 32 ? 128 : threads; }
  /// What one fold leaves for the team's other warps.
  GK_HD int warp_totals() const { return threads <= 32 ? 0 : blocks * threads / 32 * most_totals; }

  /// The kernel's arguments are the job and this plan.
  void launch(const Device& device, const void* kernel, const void* job, Index rows, int inputs) const;
};

}  // namespace gridkeel::ml

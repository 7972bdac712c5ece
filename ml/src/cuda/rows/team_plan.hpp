#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "gridkeel/core/device.hpp"

namespace gridkeel::ml {

constexpr int most_team_threads = 1024, most_team_blocks = 8;
/// Blocks send their totals by an instruction that came with CUDA 12.1.
constexpr bool toolkit_has_sends = CUDART_VERSION >= 12010;
/// How many totals one pass can fold.
constexpr int most_totals = 4;
/// A column team's thread has so many runs of a row, whose sums take half of the 128 registers that this
/// leaves it.
constexpr int column_team_runs = 4, most_column_team_threads = 512;

/// How a GPU's threads share out a row.
struct TeamPlan {
  /// A row has so many threads in each of so many blocks. Both are powers of two.
  int threads = 1, blocks = 1;
  /// Their product, its logarithm, and the warps that they make.
  int members, member_bits, warps;
  /// Each thread has room for so many runs of each input, or for none if that could not be all of its runs.
  int held_runs;
  /// Shared memory starts with two barriers and two sets of the warps' totals, which take up so many runs.
  int first_slot;
  int shared_bytes;

  TeamPlan(const Device& device, Index row_runs, int inputs);
  /// For column teams, or nothing if the rows are too long for those.
  static std::optional<TeamPlan> of_columns(const Device& device, Index row_runs, int inputs);

  /// How many column teams share out so many rows.
  Index column_teams(const Device& device, Index rows) const;

  /// Teams of a warp or less share a block.
  int block_threads() const { return threads <= 32 ? 128 : threads; }

  /// The kernel's arguments are the job and this plan.
  void launch(const Device& device, const void* kernel, const void* job, Index teams) const;

 private:
  TeamPlan() = default;
  /// Sets the fields that follow from the threads and the blocks.
  void arrange(const Device& device, Index thread_runs, int inputs);
};

}  // namespace gridkeel::ml

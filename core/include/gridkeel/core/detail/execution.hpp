#pragma once

#include <cstddef>
#include <functional>
#include <limits>

#include "gridkeel/core/device.hpp"
#include "gridkeel/core/grid_shape.hpp"

namespace gridkeel::detail {

/// Held while work is issued. It makes a GPU current and restores the caller's afterwards; on the checked CPU
/// device it opens the memory to kernels.
class DeviceScope {
 public:
  explicit DeviceScope(const Device& device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  DeviceState& state_;
  int token_;
};

/// Calls body(begin, end) on ranges of `grain` items that cover [0, count), on a CPU device's threads.
/// The checked device takes them last to first.
void for_each_range(const Device& device, Index count, Index grain,
                    const std::function<void(Index, Index)>& body);

/// Repeats a step on the device. With `capturable` the step is replayed as a CUDA graph, several at a time.
/// It may then allocate on its first call alone, and must change nothing that matters once *proceed is zero.
class Loop {
 public:
  Loop(Device device, const int* proceed, bool capturable, std::function<void()> step);

  /// Steps once, then for as long as *proceed, in device memory, is not zero. It is known to be zero after
  /// `most_steps`.
  void run(Index most_steps = std::numeric_limits<Index>::max());

 private:
  bool proceeds() const;
  Index next_batch(Index steps_done) const;
  void enqueue(Index steps);

  Device device_;
  const int* proceed_;
  bool capturable_;
  std::function<void()> step_, replay_one_, replay_group_;
  Index steps_enqueued_ = 0;
  double seconds_per_step_ = 1;
};

/// Throws DeviceError if the last kernel launch failed.
void check_launch();
/// Throws InvalidArgument if `shape` needs more blocks than one launch holds.
void check_block_count(Index blocks, const GridShape& shape);
/// Throws Unavailable: the kernel was compiled without nvcc.
[[noreturn]] void refuse_host_only_kernel(const Device& device);

/// GPU memory for one reduction at a time: a partial result for each block, then a count of finished blocks,
/// which is zero between reductions.
struct ReductionScratch {
  static constexpr int max_blocks = 1024;
  static constexpr std::size_t max_value_bytes = 64;

  unsigned partials[max_blocks][max_value_bytes / sizeof(unsigned)];
  unsigned finished_blocks;
};
ReductionScratch* reduction_scratch(const Device& device);

}  // namespace gridkeel::detail

// CUDA's own loop nodes would spare the host's looks at the flag, but compute-sanitizer 2025.3 crashes on
// them or reports false errors, and would do so in every application that calls a solver.

#include <algorithm>
#include <chrono>

#include "device_state.hpp"
#include "gridkeel/core/detail/memory.hpp"

namespace gridkeel::detail {

Loop::Loop(Device device, const int* proceed, bool capturable, std::function<void()> step)
    : device_(std::move(device)), proceed_(proceed), capturable_(capturable), step_(std::move(step)) {}

void Loop::run(Index most_steps) {
  for (Index done = 0; done < most_steps;) {
    const Index batch = std::min(next_batch(done), most_steps - done);
    const auto start = std::chrono::steady_clock::now();
    enqueue(batch);
    done += batch;
    if (done == most_steps || !proceeds()) return;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    seconds_per_step_ = std::max(elapsed.count() / static_cast<double>(batch), 1e-6);
  }
}

bool Loop::proceeds() const {
  int flag = 0;
  copy_bytes(device_, proceed_, &flag, sizeof flag);
  device_.synchronize();
  return flag != 0;
}

// A look at the flag leaves the GPU idle for some microseconds, and each step past the end wastes its time.
// So short steps go in batches, which grow with the steps done.
Index Loop::next_batch(Index steps_done) const {
  constexpr double shortest_batch_seconds = 200e-6;
  constexpr double longest_batch_seconds = 2e-3;
  if (!replay_one_) return 1;
  const double steps =
      std::clamp(static_cast<double>(steps_done) / 8, shortest_batch_seconds / seconds_per_step_,
                 longest_batch_seconds / seconds_per_step_);
  return std::max<Index>(static_cast<Index>(steps), 1);
}

void Loop::enqueue(Index steps) {
  // Kernels follow each other more closely within a graph than across two, but a larger graph takes longer to
  // make.
  constexpr Index group = 8;
  constexpr Index steps_that_repay_a_group = 64;
  if (capturable_ && steps_enqueued_ > 0 && !replay_one_) {
    replay_one_ = device_.state().record(step_);
    capturable_ = static_cast<bool>(replay_one_);
  }
  if (replay_one_ && !replay_group_ && steps >= group && steps_enqueued_ >= steps_that_repay_a_group) {
    replay_group_ = device_.state().record([&] {
      for (Index i = 0; i < group; ++i) step_();
    });
  }
  if (replay_one_) {
    const DeviceScope scope(device_);
    const Index groups = replay_group_ ? steps / group : 0;
    for (Index i = 0; i < groups; ++i) replay_group_();
    for (Index i = groups * group; i < steps; ++i) replay_one_();
  } else {
    step_();
  }
  steps_enqueued_ += steps;
}

}  // namespace gridkeel::detail

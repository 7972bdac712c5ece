// CUDA's own loop nodes would spare the host's looks at the flag, but compute-sanitizer 2025.3 crashes on
// them or reports false errors, and would do so in every application that calls a solver.

#include <algorithm>
#include <chrono>

#include "device_state.hpp"
#include "gridkeel/core/detail/memory.hpp"

namespace gridkeel::detail {
namespace {

bool read_flag(const Device& device, const int* flag) {
  int value = 0;
  copy_bytes(device, flag, &value, sizeof value);
  device.synchronize();
  return value != 0;
}

/// A look at the flag leaves the GPU idle for some microseconds, and each step past the end wastes its time.
/// So short steps go in batches, which grow with the steps done.
Index next_batch(Index steps_done, double seconds_per_step) {
  constexpr double shortest_batch_seconds = 200e-6;
  constexpr double longest_batch_seconds = 2e-3;
  const double steps =
      std::clamp(static_cast<double>(steps_done) / 8, shortest_batch_seconds / seconds_per_step,
                 longest_batch_seconds / seconds_per_step);
  return std::max<Index>(static_cast<Index>(steps), 1);
}

}  // namespace

void repeat_while(const Device& device, const int* proceed, bool capturable,
                  const std::function<void()>& step) {
  step();
  std::function<void()> replay;
  if (capturable) replay = device.state().record(step);
  if (!replay) {
    while (read_flag(device, proceed)) step();
    return;
  }
  const DeviceScope scope(device);
  bool again = read_flag(device, proceed);
  for (Index done = 1, batch = 1; again;) {
    const auto start = std::chrono::steady_clock::now();
    for (Index i = 0; i < batch; ++i) replay();
    again = read_flag(device, proceed);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    done += batch;
    batch = next_batch(done, std::max(elapsed.count() / static_cast<double>(batch), 1e-6));
  }
}

}  // namespace gridkeel::detail

#include "timing.hpp"

#include <algorithm>
#include <chrono>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/detail/execution.hpp"
#include "gridkeel/core/error.hpp"

#if GRIDKEEL_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace gridkeel::bench {
namespace {

double time_once(const Device& device, const std::function<void()>& work) {
#if GRIDKEEL_HAS_CUDA
  if (device.backend() == Backend::cuda) {
    const detail::DeviceScope scope(device);
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start, device.stream());
    work();
    cudaEventRecord(stop, device.stream());
    device.synchronize();
    float milliseconds = 0;
    const cudaError_t status = cudaEventElapsedTime(&milliseconds, start, stop);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    if (status != cudaSuccess) throw DeviceError(std::string("timing failed: ") + cudaGetErrorString(status));
    return milliseconds;
  }
#endif
  const auto start = std::chrono::steady_clock::now();
  work();
  device.synchronize();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

double time_ms(const Device& device, const std::function<void()>& work, double enough_ms) {
  return time_restored_ms(device, [] {}, work, enough_ms);
}

double time_restored_ms(const Device& device, const std::function<void()>& restore,
                        const std::function<void()>& work, double enough_ms) {
  constexpr std::size_t least_runs = 3;
  constexpr std::size_t most_runs = 51;
  restore();
  time_once(device, work);
  std::vector<double> times;
  for (double total = 0; times.size() < least_runs || (times.size() < most_runs && total < enough_ms);) {
    restore();
    total += times.emplace_back(time_once(device, work));
  }
  return median(times);
}

std::vector<double> time_in_turns_ms(const Device& device, const std::vector<std::function<void()>>& works,
                                     const Turns& turns) {
  const std::size_t count = works.size();
  std::vector<int> calls(count, 1);
  std::vector<std::vector<double>> times(count);
  // Two rounds warm up, and find how many calls fill a turn.
  for (int round = -2; round < turns.rounds; ++round) {
    for (std::size_t place = 0; place < count; ++place) {
      const std::size_t i = round % 2 == 0 ? place : count - 1 - place;
      const auto turn = [&] {
        for (int call = 0; call < calls[i]; ++call) works[i]();
      };
      const double ms = time_once(device, turn) / calls[i];
      if (round < 0) {
        calls[i] = static_cast<int>(std::clamp(turns.turn_ms / ms, 1.0, 1e4));
      } else {
        times[i].push_back(ms);
      }
    }
  }
  std::vector<double> medians(count);
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

BesideCopy time_beside_copy(const Device& device, const std::function<void()>& work, Index bytes,
                            Span<const std::byte> source, const Turns& turns) {
  Buffer<std::byte> spare(device, source.size());
  const std::vector<double> ms =
      time_in_turns_ms(device, {work, [&] { copy(device, source, spare); }}, turns);
  return {ms[0], static_cast<double>(bytes) / 1e6 / ms[0],
          2 * static_cast<double>(spare.size()) / 1e6 / ms[1]};
}

}  // namespace gridkeel::bench

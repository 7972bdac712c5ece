#pragma once

#include <functional>
#include <vector>

#include "gridkeel/core/device.hpp"

namespace gridkeel::bench {

double median(std::vector<double> values);

/// The median time of `work` in milliseconds, after a warm-up: by events on a GPU, by the clock on the CPU.
/// It runs three times, and then until `enough_ms` have passed.
double time_ms(const Device& device, const std::function<void()>& work, double enough_ms = 300);
/// The same for work that spoils its input. `restore` runs before it each time, and is not timed.
double time_restored_ms(const Device& device, const std::function<void()>& restore,
                        const std::function<void()>& work, double enough_ms = 300);

struct Turns {
  int rounds = 9;
  double turn_ms = 40;
};

/// The median time of each of several works in milliseconds. They take turns, in an order that is reversed
/// each round, so that all meet the same clocks on a GPU that throttles. A turn is calls queued back to back.
std::vector<double> time_in_turns_ms(const Device& device, const std::vector<std::function<void()>>& works,
                                     const Turns& turns = {});

/// Speeds are in GB/s, read plus written.
struct BesideCopy {
  double ms, speed, copy_speed;
};

/// Times work that moves `bytes`, in turns with a copy of `source`.
BesideCopy time_beside_copy(const Device& device, const std::function<void()>& work, Index bytes,
                            Span<const std::byte> source, const Turns& turns);

}  // namespace gridkeel::bench

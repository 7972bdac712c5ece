#pragma once

#include <optional>
#include <vector>

#include "gridkeel/core/device.hpp"
#include "support/catch.hpp"

namespace gridkeel::testing {

/// The GPU, or nothing with a skip recorded. Where an NVIDIA driver is loaded, a CUDA build must find one.
std::optional<Device> gpu();

/// The checked CPU device, the CPU, and the GPU if there is one. GRIDKEEL_TEST_DEVICES=cuda keeps the GPU
/// alone.
std::vector<Device> devices_present();

/// The same without the checked device, for cases that it would take too long over.
std::vector<Device> fast_devices_present();

/// A new device of the same kind as `device`, with fresh accounts and a memory limit (0 for none).
Device fresh_device_like(const Device& device, Index memory_limit = 0);

// For `auto device = GENERATE(all_devices());`
inline auto all_devices() { return Catch::Generators::from_range(devices_present()); }
inline auto fast_devices() { return Catch::Generators::from_range(fast_devices_present()); }

}  // namespace gridkeel::testing

template <>
struct Catch::StringMaker<gridkeel::Device> {
  static std::string convert(const gridkeel::Device& device) { return device.name(); }
};

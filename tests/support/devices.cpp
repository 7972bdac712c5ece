#include "support/devices.hpp"

#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "gridkeel/core/error.hpp"
#include "support/environment.hpp"

namespace gridkeel::testing {
namespace {

bool gpu_is_required() {
  return GRIDKEEL_HAS_CUDA &&
         (std::filesystem::exists("/dev/nvidiactl") || std::filesystem::exists("/dev/dxg"));
}

bool gpu_only() {
  const char* choice = std::getenv("GRIDKEEL_TEST_DEVICES");
  return choice != nullptr && std::string_view(choice) == "cuda";
}

/// The GPU, or nothing and why not.
std::optional<Device> open_gpu(std::string& reason) {
  try {
    Device device = Device::cuda();
    record("device: " + device.name());
    return device;
  } catch (const Unavailable& error) {
    if (gpu_is_required() || gpu_only()) throw;
    reason = error.what();
    return std::nullopt;
  }
}

}  // namespace

std::optional<Device> gpu() {
  std::string reason;
  auto device = open_gpu(reason);
  if (!device) skip(reason);
  return device;
}

std::vector<Device> fast_devices_present() {
  std::vector<Device> devices;
  if (!gpu_only()) {
    devices.push_back(Device::cpu());
    record("device: " + devices.back().name());
  }
  std::string reason;
  if (const auto device = open_gpu(reason)) {
    devices.push_back(*device);
  } else {
    record("skipped: the GPU run of every test: " + reason);
  }
  return devices;
}

std::vector<Device> devices_present() {
  std::vector<Device> devices = fast_devices_present();
  if (!gpu_only()) {
    devices.insert(devices.begin(), Device::checked_cpu());
    record("device: " + devices.front().name());
  }
  return devices;
}

Device fresh_device_like(const Device& device, Index memory_limit) {
  switch (device.space().kind) {
    case MemorySpace::Kind::cuda:
      return Device::cuda(device.space().ordinal, {.memory_limit = memory_limit});
    case MemorySpace::Kind::checked_cpu:
      return Device::checked_cpu({.memory_limit = memory_limit});
    default:
      return Device::cpu({.memory_limit = memory_limit});
  }
}

}  // namespace gridkeel::testing

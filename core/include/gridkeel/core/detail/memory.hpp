#pragma once

#include <cstddef>
#include <string>

#include "gridkeel/core/device.hpp"

namespace gridkeel::detail {

// Untyped memory operations, all ordered on the device's queue.
void* allocate(const Device& device, Index count, std::size_t element_size);
void deallocate(const Device& device, void* memory, std::size_t bytes) noexcept;
void copy_bytes(const Device& device, const void* from, void* to, std::size_t bytes);
void zero_bytes(const Device& device, void* memory, std::size_t bytes);

/// Bytes of host memory that this process could still use, under its cgroup and address-space limits.
Index available_host_memory();

/// "1.5 GiB".
std::string describe_bytes(double bytes);

}  // namespace gridkeel::detail

#include "storage.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "gridkeel/core/detail/execution.hpp"
#include "gridkeel/core/detail/memory.hpp"
#include "messages.hpp"

namespace gridkeel::io {

void check_memory(double bytes, std::string_view what) {
  // Asking the kernel costs more than filling a small array does.
  constexpr double always_available = 1 << 20;
  if (bytes <= always_available) return;
  const auto available = static_cast<double>(detail::available_host_memory());
  if (bytes > available) {
    refuse("{} would take {} of memory, and {} is available", what, detail::describe_bytes(bytes),
           detail::describe_bytes(available));
  }
}

std::shared_ptr<void> allocate_bytes(double bytes, std::string_view what) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  check_memory(bytes, what);
  const std::size_t size = std::max<std::size_t>(static_cast<std::size_t>(bytes), 1);
  const bool large = size >= 4 * huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? huge_page : cache_line, size) != 0) {
    throw OutOfMemory(
        fmt::format("there is no {} of host memory for {}", detail::describe_bytes(bytes), what));
  }
  // Page faults are most of the cost of filling fresh memory.
  if (large) madvise(memory, size, MADV_HUGEPAGE);
  return {memory, [](void* block) { std::free(block); }};
}

void in_parallel(Index count, Index grain, const std::function<void(Index, Index)>& body) {
  if (count > grain) {
    detail::for_each_range(Device::cpu(), count, grain, body);
  } else if (count > 0) {
    body(0, count);
  }
}

}  // namespace gridkeel::io

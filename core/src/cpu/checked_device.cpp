// The checked CPU device. Each buffer is its own mapping, which is readable only while a DeviceScope is held
// and ends at a page that never is.

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <mutex>

#include "cpu/cpu_device.hpp"

namespace gridkeel::detail {
namespace {

/// All ones: NaN as a float or a double, and -1 as an index.
constexpr int poison = 0xff;

/// The memory of every checked device: they share one memory space, as devices on one GPU do.
class GuardedHeap {
 public:
  static GuardedHeap& instance() {
    static auto* const heap = new GuardedHeap;  // Never destroyed: static buffers may outlive it.
    return *heap;
  }

  void* allocate(std::size_t bytes) {
    constexpr std::size_t alignment = 16;
    const std::size_t length = (bytes + page_ - 1) / page_ * page_;
    void* mapping = mmap(nullptr, length + page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return nullptr;
    const Region region{static_cast<char*>(mapping), length};
    region.set_open(true);
    std::memset(region.begin, poison, length);

    const std::lock_guard lock(mutex_);
    region.set_open(scopes_ > 0);
    void* memory = region.begin + (length - bytes) / alignment * alignment;
    regions_.emplace(memory, region);
    return memory;
  }

  void deallocate(void* memory) {
    const std::lock_guard lock(mutex_);
    const Region region = regions_.extract(memory).mapped();
    munmap(region.begin, region.length + page_);
  }

  void open() {
    const std::lock_guard lock(mutex_);
    if (scopes_++ == 0) set_all_open(true);
  }

  void close() {
    const std::lock_guard lock(mutex_);
    if (--scopes_ == 0) set_all_open(false);
  }

 private:
  struct Region {
    char* begin;
    std::size_t length;

    void set_open(bool open) const { mprotect(begin, length, open ? PROT_READ | PROT_WRITE : PROT_NONE); }
  };

  void set_all_open(bool open) const {
    for (const auto& [memory, region] : regions_) region.set_open(open);
  }

  const std::size_t page_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::mutex mutex_;
  std::map<void*, Region> regions_;
  int scopes_ = 0;
};

class CheckedState final : public CpuState {
 public:
  explicit CheckedState(const CpuOptions& options) : CpuState(MemorySpace::Kind::checked_cpu, options) {}

  std::string name() const override { return "checked CPU"; }

  int enter() override {
    GuardedHeap::instance().open();
    return 0;
  }
  void leave(int /*token*/) noexcept override { GuardedHeap::instance().close(); }

  void* allocate(std::size_t bytes) override {
    return fits(bytes) ? GuardedHeap::instance().allocate(bytes) : nullptr;
  }
  void deallocate(void* memory, std::size_t /*bytes*/) noexcept override {
    GuardedHeap::instance().deallocate(memory);
  }
};

}  // namespace

std::shared_ptr<DeviceState> make_checked_state(const CpuOptions& options) {
  return std::make_shared<CheckedState>(options);
}

}  // namespace gridkeel::detail

#pragma once

#include "device_state.hpp"

namespace gridkeel::detail {

/// Host memory and a pool of threads. Work is done by the time a call returns.
class CpuState : public DeviceState {
 public:
  CpuState(MemorySpace::Kind kind, const CpuOptions& options);

  std::string name() const override;
  void* allocate(std::size_t bytes) override;
  void deallocate(void* memory, std::size_t bytes) noexcept override;
  Index free_memory() override;
  void copy(const void* from, void* to, std::size_t bytes) override;
  void zero(void* memory, std::size_t bytes) override;

  void run_ranges(Index count, Index grain, const std::function<void(Index, Index)>& body) const;

 protected:
  /// Asked before allocating, because Linux grants more than it has and kills the process that touches it.
  static bool fits(std::size_t bytes);

 private:
  int threads_;
};

}  // namespace gridkeel::detail

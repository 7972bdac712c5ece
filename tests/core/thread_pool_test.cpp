#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

#include "gridkeel/core/detail/execution.hpp"
#include "support/catch.hpp"

using namespace gridkeel;

namespace {

Index sum_below(const Device& device, Index count) {
  std::atomic<Index> total = 0;
  detail::for_each_range(device, count, 1, [&](Index begin, Index /*end*/) { total += begin; });
  return total;
}

}  // namespace

TEST_CASE("CPU kernels run from several threads at once, and from within each other") {
  constexpr Index rounds = 300;
  std::vector<std::atomic<Index>> totals(4);
  std::vector<std::jthread> callers;
  callers.reserve(totals.size());
  for (auto& total : totals) {
    callers.emplace_back([&total] {
      const Device device = Device::cpu({.threads = 5});
      for (Index round = 0; round < rounds; ++round) {
        detail::for_each_range(device, 3, 1, [&](Index, Index) { total += sum_below(device, 20); });
      }
    });
  }
  callers.clear();
  for (const auto& total : totals) CHECK(total == rounds * 3 * 190);
}

TEST_CASE("an exception on any CPU thread reaches the caller, and the device still works") {
  const Device device = Device::cpu({.threads = 4});
  for (const Index failing : {0, 500, 999}) {
    const auto body = [&](Index begin, Index /*end*/) {
      if (begin == failing) throw std::runtime_error("failed");
    };
    CHECK_THROWS_WITH(detail::for_each_range(device, 1000, 1, body), "failed");
    CHECK(sum_below(device, 100) == 4950);
  }
}

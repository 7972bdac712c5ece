// Devices, their memory, and the types that own or describe it.

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <limits>

#include "core/kernels.hpp"
#include "core/values.hpp"
#include "gridkeel/core/detail/execution.hpp"
#include "gridkeel/core/error.hpp"
#include "gridkeel/core/host_array.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"

namespace gridkeel::testing {
namespace {

constexpr Index largest_index = std::numeric_limits<Index>::max();

/// The signal that ends a child process which reads one byte, or 0 if it survives.
int signal_on_reading(const void* address) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGSEGV, SIG_DFL);  // Catch2 and AddressSanitizer would each report it and exit.
    prctl(PR_SET_DUMPABLE, 0);
    [[maybe_unused]] const char value = *static_cast<const volatile char*>(address);
    _exit(0);
  }
  int status = 0;
  REQUIRE(child > 0);
  REQUIRE(waitpid(child, &status, 0) == child);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

TEST_CASE("a CPU device describes itself, and equals only its copies") {
  const Device device = Device::cpu({.threads = 3});
  CHECK(device.backend() == Backend::cpu);
  CHECK(device.space().kind == MemorySpace::Kind::host);
  CHECK(device.stream() == nullptr);
  CHECK(device.name() == "CPU (3 threads)");
  CHECK(Device::cpu({.threads = 1}).name() == "CPU (1 thread)");
  CHECK(Device::checked_cpu().backend() == Backend::cpu);
  CHECK(Device(device) == device);
  CHECK(Device::cpu({.threads = 3}) != device);
}

TEST_CASE("negative device options are refused by name") {
  CHECK_THROWS_WITH(Device::cpu({.threads = -2}), ContainsSubstring("threads is negative: -2"));
  CHECK_THROWS_AS(Device::cpu({.memory_limit = -1}), InvalidArgument);
  CHECK_THROWS_AS(Device::checked_cpu({.memory_limit = -1}), InvalidArgument);
  CHECK_THROWS_AS(Device::cuda(0, {.memory_limit = -1}), InvalidArgument);
}

TEST_CASE("only best() falls back to the CPU") {
  CHECK_THROWS_AS(Device::cuda(Device::cuda_count()), Unavailable);
  CHECK_THROWS_AS(Device::cuda(-1), Unavailable);
  if (Device::cuda_count() == 0) {
    CHECK_THROWS_WITH(Device::cuda(), ContainsSubstring("CUDA"));
    CHECK(Device::best().space().kind == MemorySpace::Kind::host);
  } else {
    CHECK(Device::best().backend() == Backend::cuda);
    CHECK_THAT(Device::cuda().name(), ContainsSubstring("(cuda:0)"));
  }
}

TEST_CASE("a device keeps accounts, and holds to its memory limit") {
  const Device device = fresh_device_like(GENERATE(all_devices()), 4096);
  CHECK(device.peak_memory() == 0);
  {
    const Buffer<double> first(device, 384);
    CHECK(device.available_memory() == 1024);
    CHECK_THROWS_AS(Buffer<char>(device, 1025), OutOfMemory);
    CHECK_THROWS_WITH(Buffer<char>(device, 2048),
                      ContainsSubstring("2.0 KiB more is needed, with 3.0 KiB in use and 1.0 KiB left"));
    CHECK(device.peak_memory() == 3072);
    const Buffer<char> rest(device, 1024);
    CHECK(device.available_memory() == 0);
  }
  CHECK(device.available_memory() == 4096);
  CHECK(device.peak_memory() == 4096);
}

TEST_CASE("sizes that are negative or overflow are refused") {
  const Device device = GENERATE(all_devices());
  CHECK_THROWS_AS(Buffer<float>(device, -1), InvalidArgument);
  CHECK_THROWS_AS(Buffer<double>(device, largest_index), OutOfMemory);
  CHECK_THROWS_AS(Buffer<double>(device, (Index{1} << 61) + 1), OutOfMemory);  // 8 bytes, modulo 2^64.
  CHECK(device.peak_memory() == 0);
}

TEST_CASE("a device stays usable after refusing a petabyte", "[large]") {
  const Device device = GENERATE(all_devices());
  CHECK_THROWS_AS(Buffer<char>(device, Index{1} << 50), OutOfMemory);
  auto marks = zeros<Index>(device, 3);
  mark_items(device, 3, marks);
  CHECK(download(marks) == counting(3));
}

TEST_CASE("values survive upload, copy and download") {
  const Device device = GENERATE(all_devices());
  // The last is more than one CPU thread's share of a copy.
  for (const Index size : {0, 1, 1000, 300'001}) {
    CAPTURE(size);
    const auto values = random_values<std::complex<double>>(size, 1);
    Buffer<Complex<double>> source = upload(device, values);
    auto target = zeros<Complex<double>>(device, size);
    copy(device, source, target);
    set_zero(device, source);
    CHECK(target.empty() == (size == 0));
    CHECK(first_difference(download(target), values) == -1);
    CHECK(first_difference(download(source), std::vector<std::complex<double>>(size)) == -1);
  }
}

TEST_CASE("moving a buffer hands over its memory and frees the target's") {
  const Device device = fresh_device_like(GENERATE(all_devices()), 1000);
  Buffer<Index> first = upload(device, counting(10));
  const Index* const address = first.data();
  Buffer<Index> second(std::move(first));
  CHECK(first.empty());  // NOLINT(bugprone-use-after-move)
  Buffer<Index> third(device, 100);
  third = std::move(second);
  CHECK(third.data() == address);
  CHECK(download(third) == counting(10));
  CHECK(device.available_memory() == 920);
  third = {};
  CHECK(device.available_memory() == 1000);
  CHECK(download(third).empty());
}

TEST_CASE("a buffer keeps its device alive") {
  const Device like = GENERATE(all_devices());
  const Buffer<Index> buffer = upload(fresh_device_like(like), counting(5));
  CHECK(download(buffer) == counting(5));
}

TEST_CASE("subspans and wrapped pointers reach just their part") {
  const Device device = GENERATE(all_devices());
  auto buffer = upload(device, counting(6));
  set_zero(device, buffer.span().subspan(1, 2));
  upload(device, std::vector<Index>{-5}, wrap(device, buffer.data() + 4, 1));
  CHECK(download(buffer) == std::vector<Index>{1, 0, 0, 4, -5, 6});
  CHECK(download(device, buffer.span().first(2)) == std::vector<Index>{1, 0});

  CHECK(wrap(device, static_cast<float*>(nullptr), 0).empty());
  CHECK_THROWS_WITH(wrap(device, static_cast<float*>(nullptr), 3), ContainsSubstring("null pointer"));
  CHECK_THROWS_WITH(wrap(device, buffer.data(), -3), ContainsSubstring("negative size -3"));
  // Aligned for std::complex, but not for the Complex that kernels load.
  CHECK_THROWS_WITH(wrap(device, reinterpret_cast<std::complex<double>*>(buffer.data() + 1), 1),
                    ContainsSubstring("not aligned to 16 bytes"));
}

TEST_CASE("copies refuse another space, another size and overlap") {
  const Device device = GENERATE(all_devices());
  auto buffer = upload(device, counting(8));
  const Span<Index> all = buffer;

  const bool on_host = device.space().kind == MemorySpace::Kind::host;
  auto foreign = zeros<Index>(on_host ? Device::checked_cpu() : Device::cpu(), 8);
  CHECK_THROWS_WITH(copy(device, foreign, buffer), ContainsSubstring("but the device is " + device.name()));
  CHECK_THROWS_AS(copy(device, buffer, foreign), InvalidArgument);
  CHECK_THROWS_AS(download(device, foreign), InvalidArgument);
  CHECK_THROWS_AS(set_zero(device, foreign), InvalidArgument);

  CHECK_THROWS_WITH(upload(device, counting(7), buffer),
                    ContainsSubstring("8 elements where 7 are expected"));
  CHECK_THROWS_AS(download(device, buffer, std::vector<Index>(9)), InvalidArgument);
  CHECK_THROWS_AS(copy(device, all.first(2), all.subspan(4, 3)), InvalidArgument);

  CHECK_THROWS_WITH(copy(device, all.first(4), all.subspan(3, 4)), ContainsSubstring("overlap"));
  copy(device, all.first(4), all.subspan(4, 4));
  CHECK(download(buffer) == std::vector<Index>{1, 2, 3, 4, 1, 2, 3, 4});
}

TEST_CASE("a kernel sees pitched rows, windows and transposes through views") {
  const Device device = GENERATE(all_devices());
  auto source = upload(device, counting(14));  // Three rows of 4, five apart, with no padding after the last.
  const View<Index, 2> pitched(source.span(), {3, 4}, {5, 1});

  auto target = zeros<Index>(device, 12);
  const View<Index, 2> packed(target.span(), {3, 4});
  copy_view(device, pitched.window(0, 1, 2).window(1, 2, 2), packed.window(0, 0, 2).window(1, 1, 2));
  CHECK(download(target) == std::vector<Index>{0, 8, 9, 0, 0, 13, 14, 0, 0, 0, 0, 0});

  copy_view(device, pitched, View<Index, 2>(target.span(), {3, 4}, {1, 3}));
  CHECK(download(target) == std::vector<Index>{1, 6, 11, 2, 7, 12, 3, 8, 13, 4, 9, 14});
}

TEST_CASE("a view must lie in its memory, and a window in its view") {
  using Grid = View<float, 2>;
  Buffer<float> buffer(Device::cpu(), 12);
  CHECK_THROWS_WITH(Grid(buffer.span(), {3, 4}, {5, 1}), ContainsSubstring("does not lie in 12 elements"));
  CHECK_THROWS_AS(Grid(buffer.span(), {13, 1}), InvalidArgument);
  CHECK_THROWS_AS(Grid(buffer.span(), {-3, -4}), InvalidArgument);
  CHECK_THROWS_AS(Grid(buffer.span(), {3, 4}, {-4, 1}), InvalidArgument);
  CHECK_THROWS_AS(Grid(buffer.span(), {Index{1} << 32, Index{1} << 32}), InvalidArgument);
  CHECK(Grid(buffer.span(), {0, 100}).extent(0) == 0);

  const Grid grid(buffer.span(), {3, 4});
  CHECK(grid.window(1, 4, 0).extent(1) == 0);
  CHECK_THROWS_AS(grid.window(1, 3, 2), InvalidArgument);
  CHECK_THROWS_AS(grid.window(0, -1, 2), InvalidArgument);
  CHECK_THROWS_AS(grid.window(0, 1, largest_index), InvalidArgument);
  CHECK_THROWS_AS(grid.window(2, 0, 1), InvalidArgument);
}

TEST_CASE("a grid shape is x first, and refuses sizes that cannot be") {
  const GridShape shape(4, 3, 2);
  CHECK(shape.count() == 24);
  CHECK(shape.offset(1, 2, 1) == 21);
  CHECK(to_string(shape) == "4x3x2");
  CHECK(GridShape(4, 3)[2] == 1);
  CHECK(GridShape(4, 1) != GridShape(4));
  CHECK(GridShape::generate(2, [&](int axis) { return 2 * shape[axis]; }) == GridShape(8, 6));
  CHECK_THROWS_WITH(GridShape(4, 0), ContainsSubstring("4x0"));
  CHECK_THROWS_AS(GridShape(Index{1} << 32, Index{1} << 32), InvalidArgument);
  CHECK_THROWS_AS(GridShape::generate(4, [](int) { return 1; }), InvalidArgument);
}

TEST_CASE("a host array's slice shares its elements and outlives it") {
  HostArray<Index> whole(counting(6));
  const HostArray<Index> part = whole.slice(2, 3);
  CHECK(part.data() == whole.data() + 2);
  whole = {};
  CHECK(download(upload(Device::cpu(), part)) == std::vector<Index>{3, 4, 5});
}

TEST_CASE("the checked device poisons fresh memory") {
  const Device device = Device::checked_cpu();
  CHECK(download(Buffer<Index>(device, 1000)) == std::vector<Index>(1000, -1));
  CHECK(std::isnan(download(Buffer<float>(device, 3)).back()));
}

TEST_CASE("the checked device kills a process that reads its memory from the host") {
  const Device device = devices_present().front();
  if (device.space().kind != MemorySpace::Kind::checked_cpu) {
    skip("this run is for the GPU alone");
    return;
  }
  const auto ordinary = zeros<Index>(Device::cpu(), 4);
  CHECK(signal_on_reading(ordinary.data()) == 0);

  Buffer<Index> buffer(device, 4);
  CHECK(signal_on_reading(buffer.data()) == SIGSEGV);
  mark_items(device, 4, buffer);
  CHECK(signal_on_reading(buffer.data() + 3) == SIGSEGV);

  // What a kernel may touch ends with the buffer.
  const detail::DeviceScope as_in_a_kernel(device);
  CHECK(signal_on_reading(buffer.data() + 3) == 0);
  CHECK(signal_on_reading(buffer.data() + 4) == SIGSEGV);
}

}  // namespace
}  // namespace gridkeel::testing

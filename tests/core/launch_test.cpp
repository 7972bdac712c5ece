// Running work: kernels, reductions, loops and operators. Functors in this file are compiled without nvcc.

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "core/kernels.hpp"
#include "core/values.hpp"
#include "gridkeel/core/linear_operator.hpp"
#include "gridkeel/core/reduce.cuh"
#include "gridkeel/core/vector_ops.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"

namespace gridkeel::testing {
namespace {

// Around a warp, a GPU block, a CPU partial sum and a CPU thread's share.
constexpr std::array<Index, 14> edge_sizes{0, 1, 2, 31, 32, 33, 255, 256, 257, 4095, 4096, 4097, 8192, 8193};

/// What marking `count` items leaves in an array with room to spare.
std::vector<Index> marks_with_room(Index count) {
  std::vector<Index> marks = counting(count);
  marks.resize(2 * count + 256);
  return marks;
}

void check_summary(const Device& device, Index count) {
  CAPTURE(count);
  const auto values = random_values<Index>(count, 2);
  Summary expected{0, std::numeric_limits<Index>::max(), std::numeric_limits<Index>::min()};
  for (const Index value : values) {
    expected = {expected.sum + value, std::min(expected.least, value), std::max(expected.greatest, value)};
  }
  CHECK(summarise(device, upload(device, values)) == expected);
}

TEST_CASE("for_each runs every item once, and no other") {
  const Device device = GENERATE(all_devices());
  const Index grain = GENERATE(as<Index>{}, 0, 7, 8192, std::numeric_limits<Index>::max());
  for (const Index count : edge_sizes) {
    CAPTURE(device, grain, count);
    const auto expected = marks_with_room(count);
    auto marks = zeros<Index>(device, std::ssize(expected));
    mark_items(device, count, marks, grain);
    mark_items(device, -1, marks, grain);
    CHECK(first_difference(download(marks), expected) == -1);
  }
}

TEST_CASE("for_each runs every cell of a grid once, and no other") {
  const Device device = GENERATE(all_devices());
  const Index grain = GENERATE(as<Index>{}, 5, 8192);
  for (const GridShape& shape :
       {GridShape(), GridShape(1), GridShape(257), GridShape(7, 33), GridShape(256, 2), GridShape(1, 300, 3),
        GridShape(100, 31, 5), GridShape(9, 1, 4)}) {
    CAPTURE(device, grain, to_string(shape));
    const auto expected = marks_with_room(shape.count());
    auto marks = zeros<Index>(device, std::ssize(expected));
    mark_cells(device, shape, marks, grain);
    CHECK(first_difference(download(marks), expected) == -1);
  }
}

TEST_CASE("a grid may be longer on y or z than CUDA's 65535 blocks", "[large]") {
  const Device device = GENERATE(all_devices());
  for (const GridShape& shape : {GridShape(1, 65536 * 32 + 1), GridShape(2, 1, 70'000)}) {
    auto marks = zeros<Index>(device, shape.count());
    mark_cells(device, shape, marks);
    CHECK(first_difference(download(marks), counting(shape.count())) == -1);
  }
}

TEST_CASE("the checked device runs items last to first") {
  const Device device = Device::checked_cpu();
  std::vector<Index> expected = counting(12);
  std::reverse(expected.begin(), expected.end());

  std::vector<Index> items;
  for_each(device, 12, [&](Index i) { items.push_back(i + 1); }, {.grain = 5});
  CHECK(items == expected);

  const GridShape shape(2, 3, 2);
  std::vector<Index> cells;
  for_each(device, shape, [&](Index x, Index y, Index z) { cells.push_back(shape.offset(x, y, z) + 1); },
           {.grain = 5});
  CHECK(cells == expected);
}

TEST_CASE("an exception in a CPU kernel reaches the caller") {
  const auto fail_once = [](Index i) {
    if (i == 50) throw std::runtime_error("item 50");
  };
  CHECK_THROWS_WITH(for_each(Device::cpu({.threads = 3}), 100, fail_once, {.grain = 1}), "item 50");
}

TEST_CASE("a kernel compiled without nvcc throws on a GPU") {
  const auto device = gpu();
  if (!device) return;
  CHECK_THROWS_AS(for_each(*device, 1, [](Index) {}), Unavailable);
  CHECK_THROWS_AS(for_each(*device, GridShape(1), [](Index, Index, Index) {}), Unavailable);
  CHECK_THROWS_WITH(transform_reduce(*device, 1, 0, Plus{}, [](Index) { return 1; }),
                    ContainsSubstring("compiled without nvcc"));
}

TEST_CASE("transform_reduce combines structs, from its identity") {
  const Device device = GENERATE(all_devices());
  for (const Index count : edge_sizes) check_summary(device, count);
}

TEST_CASE("transform_reduce takes more items than it has GPU threads", "[large]") {
  const Device device = GENERATE(all_devices());
  for (const Index count : {256 * 256 + 1, 1024 * 256, 1024 * 256 + 1, 1'000'003})
    check_summary(device, count);
}

TEST_CASE("transform_reduce counts beyond 2^31 on a GPU", "[large]") {
  const auto device = gpu();
  if (!device) return;
  const Index count = (Index{1} << 31) + 1000;
  CHECK(sum_of_indices(*device, count) == count * (count - 1) / 2);
}

TEST_CASE("transform_reduce runs its transform once for each item, and its finish once") {
  const Device device = GENERATE(all_devices());
  for (const Index count : edge_sizes) {
    CAPTURE(device, count);
    auto marks = zeros<Index>(device, count);
    auto total = upload(device, std::vector<Index>{1000});
    mark_and_add_up(device, marks, total);
    CHECK(download(total).front() == 1000 + count * (count + 1) / 2);
    CHECK(first_difference(download(marks), counting(count)) == -1);
  }
}

TEST_CASE("a sum has the same bits on every run and with any number of threads") {
  const Device device = GENERATE(all_devices());
  const auto values = random_values<float>(50'001, 3);
  const auto buffer = upload(device, values);
  const float sum = sum_in_float(device, buffer);
  CHECK(sum == Approx(std::accumulate(values.begin(), values.end(), 0.0)).margin(1e-2));
  for (int run = 0; run < 5; ++run) CHECK(sum_in_float(device, buffer) == sum);

  if (device.space().kind != MemorySpace::Kind::host) return;
  for (const int threads : {1, 2, 3, 7})
    CHECK(sum_in_float(Device::cpu({.threads = threads}), buffer) == sum);
}

TEST_CASE("a maximum keeps a NaN wherever it is") {
  const Device device = GENERATE(all_devices());
  const auto values = random_values<float>(5000, 4);
  CHECK(maximum(device, upload(device, values)) == *std::max_element(values.begin(), values.end()));
  for (const Index place : {0, 1, 300, 4999}) {
    auto with_nan = values;
    with_nan[place] = std::numeric_limits<float>::quiet_NaN();
    CHECK(std::isnan(maximum(device, upload(device, with_nan))));
  }
}

TEST_CASE("a loop steps once, then for as long as the device says") {
  const Device device = GENERATE(all_devices());
  const bool capturable = GENERATE(false, true);
  for (const int limit : {0, 1, 2, 25}) {
    CAPTURE(device, capturable, limit);
    auto steps = zeros<int>(device, 1);
    Buffer<int> proceed(device, 1);
    int calls = 0;
    detail::Loop(device, proceed.data(), capturable, [&] {
      ++calls;
      count_step(device, limit, steps, proceed);
    }).run();
    CHECK(download(steps).front() == std::max(limit, 1));
    if (!capturable) CHECK(calls == std::max(limit, 1));
  }
}

TEST_CASE("a device stays usable after a loop's step throws") {
  const Device device = GENERATE(all_devices());
  auto steps = zeros<int>(device, 1);
  Buffer<int> proceed(device, 1);
  int calls = 0;
  const auto fail_second_time = [&] {
    if (++calls == 2) throw std::runtime_error("second step");
    count_step(device, 10, steps, proceed);
  };
  CHECK_THROWS_WITH(detail::Loop(device, proceed.data(), true, fail_second_time).run(), "second step");
  CHECK(download(steps).front() == 1);
}

/// The 2 by 3 matrix that keeps the first two entries.
void keep_two(const Device& device, Span<const double> x, Span<double> y) { copy(device, x.first(2), y); }

/// Its adjoint.
void append_zero(const Device& device, Span<const double> y, Span<double> x) {
  set_zero(device, x);
  copy(device, y, x.first(2));
}

/// y = (the number of vectors) everywhere, to show what a derived operator is told.
class VectorCounter final : public LinearOperator<double> {
 public:
  explicit VectorCounter(const Device& device) : LinearOperator(device, 2, 3) {}

 private:
  void do_apply(Span<const double> /*x*/, Span<double> y, Index count) const override {
    fill(device(), static_cast<double>(count), y);
  }
};

TEST_CASE("a function operator applies its functions to each vector") {
  const Device device = GENERATE(all_devices());
  const FunctionOperator<double> matrix(device, 2, 3, keep_two, {.adjoint = append_zero, .capturable = true});
  CHECK(matrix.device() == device);
  CHECK(matrix.rows() == 2);
  CHECK(matrix.columns() == 3);
  CHECK(matrix.has_adjoint());
  CHECK(matrix.capturable());

  auto x = upload(device, std::vector<double>{1, 2, 3, 4, 5, 6});
  Buffer<double> y(device, 4);
  matrix.apply(x, y);
  CHECK(download(y) == std::vector<double>{1, 2, 4, 5});
  matrix.adjoint(y, x);
  CHECK(download(x) == std::vector<double>{1, 2, 0, 4, 5, 0});
  CHECK_NOTHROW(matrix.apply({}, {}));
}

TEST_CASE("an operator checks its arguments, and has no adjoint unless it says so") {
  const Device device = GENERATE(all_devices());
  const VectorCounter counter(device);
  auto x = zeros<double>(device, 6);
  auto y = zeros<double>(device, 4);
  counter.apply(x, y);
  CHECK(download(y) == std::vector<double>(4, 2));

  CHECK_THROWS_WITH(counter.apply(x.span().first(5), y),
                    ContainsSubstring("5 elements, which is no multiple of 3"));
  CHECK_THROWS_WITH(counter.apply(x, y.span().first(2)),
                    ContainsSubstring("2 elements where 4 are expected"));
  CHECK_THROWS_WITH(counter.apply(x, x.span().first(4)), ContainsSubstring("overlap"));
  const Span<double> on_another_gpu(y.data(), 4, {MemorySpace::Kind::cuda, 99});
  CHECK_THROWS_WITH(counter.apply(x, on_another_gpu), ContainsSubstring("cuda:99"));

  const FunctionOperator<double> one_way(device, 2, 3, keep_two);
  for (const auto* matrix : std::array<const LinearOperator<double>*, 2>{&counter, &one_way}) {
    CHECK_FALSE(matrix->has_adjoint());
    CHECK_FALSE(matrix->capturable());
    CHECK_THROWS_AS(matrix->adjoint(y, x), Unavailable);
  }
  CHECK_THROWS_AS(FunctionOperator<double>(device, -2, 3, keep_two), InvalidArgument);
  CHECK_THROWS_AS(FunctionOperator<double>(device, 2, 3, nullptr), InvalidArgument);
}

}  // namespace
}  // namespace gridkeel::testing

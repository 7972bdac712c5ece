// Vector operations, sort, scan, random numbers and Fourier transforms, each against something independent.

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/kernels.hpp"
#include "core/values.hpp"
#include "gridkeel/core/error.hpp"
#include "gridkeel/core/fft.hpp"
#include "gridkeel/core/sort.hpp"
#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/reference/compare.hpp"
#include "gridkeel/reference/dft.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"

namespace gridkeel::testing {
namespace {

using reference::relative_error;
using reference::to_vector;

template <class T>
constexpr double epsilon = std::numeric_limits<RealOf<T>>::epsilon();

TEMPLATE_TEST_CASE("vector operations match plain loops", "", float, double, Complex<float>,
                   Complex<double>) {
  using Host = HostType<TestType>;
  const Device device = GENERATE(all_devices());
  const Index size = GENERATE(0, 1, 257, 10'000);
  CAPTURE(device, size);
  const auto host_x = random_values<Host>(size, 1);
  const auto host_y = random_values<Host>(size, 2);
  const Host alpha = random_values<Host>(1, 3).front();
  const auto x = upload(device, host_x);
  auto y = upload(device, host_y);

  const reference::Vector wide_x = to_vector(host_x);
  reference::Vector expected = to_vector(host_y);
  std::complex<double> product = 0;
  double squares = 0;
  for (Index i = 0; i < size; ++i) {
    product += std::conj(wide_x[i]) * expected[i];
    squares += std::norm(wide_x[i]);
  }
  // Sums are in double whatever the elements are.
  CHECK(std::abs(dot(device, x, y) - product) <= 1e-14 * size);
  CHECK(std::abs(norm(device, x) - std::sqrt(squares)) <= 1e-14 * size);

  axpy(device, alpha, x, y);
  for (Index i = 0; i < size; ++i) expected[i] += std::complex<double>(alpha) * wide_x[i];
  CHECK(relative_error(download(y), expected) < 8 * epsilon<Host>);

  scale(device, alpha, y);
  for (auto& value : expected) value *= std::complex<double>(alpha);
  CHECK(relative_error(download(y), expected) < 8 * epsilon<Host>);

  fill(device, alpha, y);
  axpy(device, 1, y, y);
  CHECK(first_difference(download(y), std::vector<Host>(size, alpha + alpha)) == -1);
}

TEMPLATE_TEST_CASE("a norm is right where its squares are out of range", "", float, double, Complex<float>,
                   Complex<double>) {
  using Real = RealOf<TestType>;
  using Values = std::vector<HostType<TestType>>;
  const Device device = GENERATE(all_devices());
  const auto norm_of = [&](const Values& values) { return norm(device, upload(device, values)); };

  const auto extreme = static_cast<Real>(std::is_same_v<Real, float> ? 1e30 : 1e170);
  for (const Real unit : {extreme, 1 / extreme, std::numeric_limits<Real>::denorm_min()}) {
    CAPTURE(device, unit);
    CHECK(std::abs(norm_of({3 * unit, 0, -4 * unit}) / unit - 5) < 10 * epsilon<Real>);
  }
  CHECK(norm_of({0, 0}) == 0);
  CHECK(std::isinf(norm_of({1, std::numeric_limits<Real>::infinity()})));
  CHECK(std::isnan(norm_of({1, std::numeric_limits<Real>::quiet_NaN()})));
}

TEST_CASE("vector operations refuse unequal sizes and partial overlap") {
  const Device device = GENERATE(all_devices());
  auto buffer = zeros<float>(device, 8);
  const Span<float> all = buffer;
  CHECK_THROWS_AS(axpy(device, 1, all.first(3), all.subspan(4, 4)), InvalidArgument);
  CHECK_THROWS_AS(axpy(device, 1, all.first(4), all.subspan(1, 4)), InvalidArgument);
  CHECK_THROWS_AS(dot(device, all, all.first(7)), InvalidArgument);
}

void check_sort(const Device& device, Index size, int key_bits) {
  CAPTURE(device, size, key_bits);
  const auto host_keys = random_values<std::uint32_t>(size, 4);
  std::vector<std::uint32_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  auto keys = upload(device, host_keys);
  auto values = upload(device, order);
  sort_pairs(device, keys, values, {.key_bits = key_bits});

  const std::uint32_t mask = key_bits == 0 ? ~0U : ~0U >> (32 - key_bits);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return (host_keys[a] & mask) < (host_keys[b] & mask); });
  std::vector<std::uint32_t> sorted_keys(size);
  for (Index i = 0; i < size; ++i) sorted_keys[i] = host_keys[order[i]];
  CHECK(first_difference(download(keys), sorted_keys) == -1);
  CHECK(first_difference(download(values), order) == -1);
}

void check_scan(const Device& device, Index size) {
  CAPTURE(device, size);
  const auto host_values = random_values<Index>(size, 5);
  std::vector<Index> expected(size);
  std::exclusive_scan(host_values.begin(), host_values.end(), expected.begin(), Index{0});
  auto values = upload(device, host_values);
  Buffer<Index> sums(device, size);
  exclusive_scan(device, values, sums);
  CHECK(first_difference(download(sums), expected) == -1);
  exclusive_scan(device, values, values);
  CHECK(first_difference(download(values), expected) == -1);
}

TEST_CASE("sort_pairs is a stable sort on the key's low bits") {
  const Device device = GENERATE(all_devices());
  for (const Index size : {0, 1, 2, 255, 256, 257, 5000}) {
    for (const int key_bits : {0, 1, 8, 11, 17, 32}) check_sort(device, size, key_bits);
  }
}

TEST_CASE("exclusive_scan gives 64-bit sums, in place too") {
  const Device device = GENERATE(all_devices());
  for (const Index size : {0, 1, 2, 255, 256, 257, 5000}) check_scan(device, size);
}

TEST_CASE("sort and scan carry across their blocks", "[large]") {
  const Device device = GENERATE(all_devices());
  for (const Index size : {65'535, 65'536, 65'537, 200'003}) {
    for (const int key_bits : {0, 3}) check_sort(device, size, key_bits);
    check_scan(device, size);
  }
}

TEST_CASE("sort and scan refuse arguments that do not fit") {
  const Device device = GENERATE(all_devices());
  auto keys = zeros<std::uint32_t>(device, 4);
  auto values = zeros<std::uint32_t>(device, 4);
  CHECK_THROWS_AS(sort_pairs(device, keys, values.span().first(3)), InvalidArgument);
  CHECK_THROWS_AS(sort_pairs(device, keys, keys), InvalidArgument);
  CHECK_THROWS_AS(sort_pairs(device, keys, values, {.key_bits = -1}), InvalidArgument);
  CHECK_THROWS_WITH(sort_pairs(device, keys, values, {.key_bits = 33}), ContainsSubstring("key_bits is 33"));

  auto sums = zeros<Index>(device, 4);
  CHECK_THROWS_AS(exclusive_scan(device, sums, sums.span().first(3)), InvalidArgument);
  CHECK_THROWS_AS(exclusive_scan(device, sums.span().first(3), sums.span().subspan(1, 3)), InvalidArgument);
}

TEST_CASE("Philox gives the known answers of Random123") {
  const Device device = GENERATE(all_devices());
  // The key is the seed; the counter is the step, then the item; each has its low word first.
  const auto draw = [&](std::uint64_t seed, std::uint64_t item, std::uint64_t step) {
    Buffer<RandomBits> bits(device, 1);
    draw_bits(device, seed, item, step, bits);
    return words_of(download(bits).front());
  };
  CHECK(draw(0, 0, 0) == Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(draw(~0ULL, ~0ULL, ~0ULL) == Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(draw(0x299f31d0'a4093822, 0x03707344'13198a2e, 0x85a308d3'243f6a88) ==
        Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

/// Whether the mean of f(i) lies within five standard errors of `mean`, where f has the given variance.
template <class Function>
bool has_mean(Index count, double mean, double variance, const Function& f) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += f(i);
  return std::abs(sum / count - mean) < 5 * std::sqrt(variance / count);
}

TEST_CASE("uniform numbers stay inside (0, 1), with the right moments") {
  CHECK(uniform_float(0) > 0);
  CHECK(uniform_float(~0U) < 1);
  CHECK(uniform_double(0, 0) > 0);
  CHECK(uniform_double(~0U, ~0U) < 1);

  const bool in_double = GENERATE(false, true);
  const auto u = [&](Index item) -> double {
    const RandomBits bits = philox(6, item);
    return in_double ? uniform_double(bits.word[0], bits.word[1]) : uniform_float(bits.word[2]);
  };
  constexpr Index count = 100'000;
  CHECK(has_mean(count, 1.0 / 2, 1.0 / 12, u));
  CHECK(has_mean(count, 1.0 / 3, 4.0 / 45, [&](Index i) { return u(i) * u(i); }));
  CHECK(has_mean(count, 1.0 / 4, 7.0 / 144, [&](Index i) { return u(2 * i) * u(2 * i + 1); }));
}

TEST_CASE("normal pairs have the right moments, and are uncorrelated") {
  const Device device = GENERATE(all_devices());
  constexpr Index count = 50'000;
  Buffer<Complex<double>> buffer(device, count);
  draw_normals(device, 7, buffer);
  const auto z = download(buffer);
  const auto part = [&](Index i) { return i % 2 == 0 ? z[i / 2].real() : z[i / 2].imag(); };
  CHECK(has_mean(2 * count, 0, 1, part));
  CHECK(has_mean(2 * count, 3, 96, [&](Index i) { return std::pow(part(i), 4); }));
  CHECK(has_mean(count, 1, 2, [&](Index i) { return z[i].real() * z[i].real(); }));
  CHECK(has_mean(count, 1, 2, [&](Index i) { return z[i].imag() * z[i].imag(); }));
  CHECK(has_mean(count, 0, 1, [&](Index i) { return z[i].real() * z[i].imag(); }));
}

/// Whether the device has Fourier transforms in this build; one that has none must say so.
bool has_fft(const Device& device) {
  if (GRIDKEEL_HAS_FFTW || device.backend() == Backend::cuda) return true;
  CHECK_THROWS_AS(Fft<float>(device, GridShape(4)), Unavailable);
  skip("this build has no FFTW");
  return false;
}

/// The reference's transform of each array in a batch.
reference::Vector batched_dft(reference::Vector batch, const GridShape& shape, bool interleaved, int sign) {
  const Index cells = shape.count();
  const Index arrays = std::ssize(batch) / cells;
  for (Index array = 0; array < arrays; ++array) {
    const auto at = [&](Index cell) -> auto& {
      return batch[interleaved ? cell * arrays + array : array * cells + cell];
    };
    reference::Vector one(cells);
    for (Index cell = 0; cell < cells; ++cell) one[cell] = at(cell);
    one = reference::uniform_dft(one, {shape.x(), shape.y(), shape.z()}, sign);
    for (Index cell = 0; cell < cells; ++cell) at(cell) = one[cell];
  }
  return batch;
}

template <class T>
void check_fft(const Device& device, const GridShape& shape, bool interleaved) {
  const Fft<T> fft(device, shape, {.interleaved = interleaved});
  for (const Index arrays : {1, 3}) {
    CAPTURE(device, to_string(shape), interleaved, arrays);
    const auto values = random_values<std::complex<T>>(arrays * shape.count(), 8);
    auto data = upload(device, values);
    fft.forward(data);
    CHECK(relative_error(download(data), batched_dft(to_vector(values), shape, interleaved, -1)) <
          50 * epsilon<T>);
    upload(device, values, data);
    fft.backward(data);
    CHECK(relative_error(download(data), batched_dft(to_vector(values), shape, interleaved, +1)) <
          50 * epsilon<T>);
  }
}

TEMPLATE_TEST_CASE("the FFT equals the direct sum", "", float, double) {
  const Device device = GENERATE(all_devices());
  if (!has_fft(device)) return;
  const bool interleaved = GENERATE(false, true);
  for (const GridShape& shape :
       {GridShape(1), GridShape(2), GridShape(64), GridShape(257), GridShape(12, 10), GridShape(17, 13),
        GridShape(1, 9), GridShape(9, 1), GridShape(6, 5, 4), GridShape(7, 1, 11), GridShape(1, 1, 1)}) {
    check_fft<TestType>(device, shape, interleaved);
  }
}

TEMPLATE_TEST_CASE("the FFT equals the direct sum on grids that threads share", "[large]", float, double) {
  const Device device = GENERATE(fast_devices());
  if (!has_fft(device)) return;
  check_fft<TestType>(device, GridShape(40, 37, 30), GENERATE(false, true));
}

TEST_CASE("the CPU's FFT gives the same bits with any number of threads", "[large]") {
  if (!has_fft(Device::cpu())) return;
  const GridShape shape(48, 50, 45);
  const auto transform = [&](int threads) {
    const Device device = Device::cpu({.threads = threads});
    auto data = upload(device, random_values<std::complex<float>>(shape.count(), 9));
    Fft<float>(device, shape).forward(data);
    return download(data);
  };
  CHECK(first_difference(transform(1), transform(3)) == -1);
}

TEST_CASE("an FFT takes whole arrays only, at any offset, and survives a move") {
  const Device device = GENERATE(all_devices());
  if (!has_fft(device)) return;
  CHECK_THROWS_AS(Fft<float>(device, GridShape()), InvalidArgument);

  Fft<float> fft(device, GridShape(3));
  fft = Fft<float>(device, GridShape(2));
  auto data = upload(device, std::vector<std::complex<float>>{7, 1, 2});
  CHECK_THROWS_WITH(fft.forward(data), ContainsSubstring("3 elements, which is no multiple of 2"));
  fft.forward({});
  fft.forward(data.span().subspan(1, 2));
  CHECK(relative_error(download(data), std::array{7.0, 3.0, -1.0}) < 1e-6);
}

TEST_CASE("next_fast_length is the next product of twos, threes and fives") {
  const auto is_smooth = [](Index n) {
    for (const Index factor : {2, 3, 5}) {
      while (n % factor == 0) n /= factor;
    }
    return n == 1;
  };
  std::vector<Index> actual;
  std::vector<Index> expected;
  for (Index length = 0, next = 1; length <= 3000; ++length) {
    while (next < length || !is_smooth(next)) ++next;
    actual.push_back(next_fast_length(length));
    expected.push_back(next);
  }
  CHECK(first_difference(actual, expected) == -1);
  CHECK(next_fast_length((Index{1} << 56) - 1) == Index{1} << 56);
  CHECK_THROWS_AS(next_fast_length(std::numeric_limits<Index>::max()), InvalidArgument);
}

}  // namespace
}  // namespace gridkeel::testing

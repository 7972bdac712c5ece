// The reference has no oracle of its own, so it is held to closed forms and identities.

#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <span>
#include <stdexcept>

#include "gridkeel/reference/cg.hpp"
#include "gridkeel/reference/compare.hpp"
#include "gridkeel/reference/dft.hpp"
#include "gridkeel/reference/sense.hpp"
#include "support/catch.hpp"

namespace gridkeel::reference {
namespace {

constexpr double pi = std::numbers::pi;
constexpr Complex imaginary_unit{0, 1};

auto some_sizes() { return Catch::Generators::values<Sizes>({{1}, {8}, {13}, {6, 5}, {1, 7}, {3, 4, 5}}); }

std::size_t voxel_count(const Sizes& sizes) {
  std::size_t count = 1;
  for (const auto size : sizes) count *= size;
  return count;
}

std::vector<double> random_reals(std::size_t count, double low, double high, unsigned seed) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<double> uniform(low, high);
  std::vector<double> values(count);
  for (double& value : values) value = uniform(engine);
  return values;
}

Vector random_vector(std::size_t count, unsigned seed) {
  const auto parts = random_reals(2 * count, -1, 1, seed);
  Vector values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = {parts[2 * i], parts[2 * i + 1]};
  return values;
}

Vector scaled(Vector values, Complex factor) {
  for (Complex& value : values) value *= factor;
  return values;
}

Complex dot(const Vector& a, const Vector& b) {
  Complex sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::conj(a[i]) * b[i];
  return sum;
}

TEST_CASE("one voxel transforms to a plane wave, with x first and the centre at floor(N/2)") {
  Vector image(60);
  image[(4 * 4 + 1) * 3 + 2] = 2;  // (x, y, z) = (2, 1, 4), which is (1, -1, 2) from the centre.
  const Vector expected{std::polar(2.0, -2 * pi * (0.3 / 3 - 1.7 / 4 + 2 * -0.9 / 5))};
  CHECK(relative_error(forward_dft({0.3, 1.7, -0.9}, image, {3, 4, 5}), expected) < 1e-14);
}

TEST_CASE("a constant image transforms to the Dirichlet kernel") {
  const auto points = random_reals(20, -15.5, 15.5, 1);
  std::vector<double> expected;
  expected.reserve(points.size());
  for (const double k : points) expected.push_back(std::sin(pi * k) / std::sin(pi * k / 31));
  CHECK(relative_error(forward_dft(points, Vector(31, 1.0), {31}), expected) < 1e-13);
}

TEST_CASE("phases of thousands of turns keep their accuracy") {
  // k x / N = (2^15 - 1/2) (-1/2) = -2^14 + 1/4 at the first voxel.
  const Sizes sizes{65536};
  const std::vector<double> points{32767.5};
  CHECK(std::abs(adjoint_dft(points, {1.0}, sizes)[0] - imaginary_unit) < 1e-15);
  CHECK(std::abs(adjoint_dft_at(points, {1.0}, sizes, {0})[0] - imaginary_unit) < 1e-15);
}

TEST_CASE("the adjoint DFT is the forward one's adjoint, whole or at chosen voxels") {
  const Sizes sizes = GENERATE(some_sizes());
  const auto points = random_reals(40 * sizes.size(), -9, 9, 2);
  const Vector image = random_vector(voxel_count(sizes), 3);
  const Vector samples = random_vector(40, 4);
  const Vector adjoint = adjoint_dft(points, samples, sizes);
  CHECK(relative_error(Vector{dot(samples, forward_dft(points, image, sizes))}, Vector{dot(adjoint, image)}) <
        1e-13);

  const auto last = static_cast<std::int64_t>(image.size()) - 1;
  CHECK(relative_error(adjoint_dft_at(points, samples, sizes, {last, 0, last / 3}),
                       Vector{adjoint[last], adjoint[0], adjoint[last / 3]}) < 1e-14);
}

TEST_CASE("the uniform DFT is unshifted and unscaled") {
  const Complex i = imaginary_unit;
  CHECK(relative_error(uniform_dft({0, 1, 0, 0}, {4}, -1), Vector{1, -i, -1, i}) < 1e-15);
  CHECK(relative_error(uniform_dft({0, 1, 0, 0, 0, 0, 0, 0}, {4, 2}, +1),
                       Vector{1, i, -1, -i, 1, i, -1, -i}) < 1e-15);

  const Sizes sizes = GENERATE(some_sizes());
  const Vector data = random_vector(voxel_count(sizes), 5);
  const Vector there_and_back = uniform_dft(uniform_dft(data, sizes, -1), sizes, +1);
  CHECK(relative_error(there_and_back, scaled(data, static_cast<double>(data.size()))) < 1e-14);
}

TEST_CASE("arguments that do not fit together are refused") {
  CHECK_THROWS_WITH(forward_dft({0}, Vector(3), {4}), ContainsSubstring("3 entries but needs 4"));
  CHECK_THROWS_AS(forward_dft({0, 0, 0}, Vector(4), {2, 2}), std::invalid_argument);
  CHECK_THROWS_AS(adjoint_dft({0, 0}, Vector(1), {4}), std::invalid_argument);
  CHECK_THROWS_AS(adjoint_dft({}, {}, {}), std::invalid_argument);
  CHECK_THROWS_AS(adjoint_dft({}, {}, {0}), std::invalid_argument);
  CHECK_THROWS_AS(adjoint_dft_at({0}, Vector(1), {4}, {4}), std::invalid_argument);
  CHECK_THROWS_AS(adjoint_dft_at({0}, Vector(1), {4}, {-1}), std::invalid_argument);
  CHECK_THROWS_AS(uniform_dft(Vector(4), {4}, 0), std::invalid_argument);
  CHECK_THROWS_AS(sense_adjoint({{2}, {0}, {Vector(2)}, {1, 1}}, {Vector(1)}), std::invalid_argument);
  CHECK_THROWS_AS(relative_error(Vector(2), Vector(3)), std::invalid_argument);
  CHECK_THROWS_AS(magnitude_error_up_to_scale(Vector(2), Vector(3)), std::invalid_argument);
}

TEST_CASE("CG takes the steps it is told to, and solves an n by n system in n") {
  const Complex i = imaginary_unit;
  int calls = 0;
  const auto apply = [&](const Vector& x) {
    ++calls;
    return Vector{2.0 * x[0] + i * x[1], -i * x[0] + 3.0 * x[1]};
  };
  const Vector b{1, 0};
  CHECK(conjugate_gradient(apply, b, 0) == Vector(2));
  CHECK(conjugate_gradient(apply, Vector(2), 5) == Vector(2));
  CHECK(calls == 0);
  CHECK(relative_error(conjugate_gradient(apply, b, 1), Vector{0.5, 0}) < 1e-15);
  CHECK(relative_error(conjugate_gradient(apply, b, 2), Vector{0.6, 0.2 * i}) < 1e-15);
  CHECK(calls == 3);
  CHECK(conjugate_gradient([](const Vector& x) { return x; }, b, 5) == b);
}

TEST_CASE("SENSE applies the maps, and weights only its adjoint") {
  const SenseModel model{.sizes = {5, 4},
                         .points = random_reals(60, -2, 2, 6),
                         .maps = {Vector(20, imaginary_unit), random_vector(20, 7)},
                         .weights = random_reals(30, 0.5, 2, 8)};
  const Vector image = random_vector(20, 9);
  const auto forward = sense_forward(model, image);
  REQUIRE(forward.size() == 2);
  CHECK(relative_error(forward[0], scaled(forward_dft(model.points, image, model.sizes), imaginary_unit)) <
        1e-14);

  // <W d, E x> = <E^H W d, x>, whether W comes with the model or with the data.
  const std::vector<Vector> kspace{random_vector(30, 10), random_vector(30, 11)};
  std::vector<Vector> weighted = kspace;
  for (Vector& coil : weighted) {
    for (std::size_t m = 0; m < coil.size(); ++m) coil[m] *= model.weights[m];
  }
  const Vector adjoint = sense_adjoint(model, kspace);
  CHECK(relative_error(Vector{dot(weighted[0], forward[0]) + dot(weighted[1], forward[1])},
                       Vector{dot(adjoint, image)}) < 1e-13);
  CHECK(relative_error(sense_adjoint({model.sizes, model.points, model.maps, {}}, weighted), adjoint) <
        1e-15);
}

TEST_CASE("errors are relative L2 norms at any scale") {
  const double scale = GENERATE(1e-170, 1.0, 1e170);
  const Vector expected = scaled({3, {0, 4}}, scale);
  CHECK(relative_error(scaled({3, {1, 4}}, scale), expected) == Approx(0.2));
  CHECK(relative_error(Vector(2), expected) == Approx(1));
  CHECK(relative_error(expected, Vector(2)) == std::numeric_limits<double>::infinity());
  CHECK(magnitude_error_up_to_scale(Vector{{0, -6}, 8}, expected) < 1e-15);
  CHECK(magnitude_error_up_to_scale(Vector{7, 0}, expected) == Approx(0.8));
  CHECK(magnitude_error_up_to_scale(Vector(2), expected) == Approx(1));
}

TEST_CASE("errors take any range of numbers, and never hide a NaN") {
  const std::array<float, 2> reals{3, 4};
  const std::vector<std::complex<float>> complexes{3, 4};
  CHECK(to_vector(reals) == Vector{3, 4});
  CHECK(relative_error(std::span(reals), complexes) == 0);
  CHECK(relative_error(Vector(2), Vector(2)) == 0);
  CHECK(magnitude_error_up_to_scale(Vector(2), Vector(2)) == 0);

  const Vector with_nan{0, {0, std::numeric_limits<double>::quiet_NaN()}};
  for (const Vector& other : {Vector(2), Vector{3, 4}}) {
    CHECK(std::isnan(relative_error(with_nan, other)));
    CHECK(std::isnan(relative_error(other, with_nan)));
    CHECK(std::isnan(magnitude_error_up_to_scale(with_nan, other)));
    CHECK(std::isnan(magnitude_error_up_to_scale(other, with_nan)));
  }
}

}  // namespace
}  // namespace gridkeel::reference

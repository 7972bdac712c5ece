#include <numeric>

#include "gridkeel/core/error.hpp"
#include "gridkeel/reference/cg.hpp"
#include "gridkeel/signal/mri/reconstruct.hpp"
#include "gridkeel/signal/mri/simulate.hpp"
#include "problems.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;
using mri::Method;
using mri::Weighting;

namespace {

auto small_matrices() { return Catch::Generators::values({GridShape(17, 12), GridShape(7, 8, 5)}); }

double largest_eigenvalue(const reference::SenseModel& model, Index voxels) {
  reference::Vector x = to_vector(random_values(voxels, 9));
  double norm = 0;
  for (int step = 0; step < 60; ++step) {
    x = normal_of(model, x);
    norm = 0;
    for (const auto value : x) norm += std::norm(value);
    norm = std::sqrt(norm);
    for (auto& value : x) value /= norm;
  }
  return norm;
}

}  // namespace

TEST_CASE("fhd is the exact adjoint of the model, whatever weights and noise the scan has") {
  const auto device = GENERATE(all_devices());
  const auto matrix = GENERATE(small_matrices());
  const bool cartesian = GENERATE(false, true);
  mri::Scan scan = random_scan(matrix, 3, 500, cartesian);
  const auto expected = adjoint_of_data(model_of(scan), scan);
  scan.frames[0].weights = magnitudes(random_values(500, 4));
  scan.noise = random_values(Index{3} * 20, 5);
  CHECK(relative_error(mri::reconstruct(device, scan, {.method = Method::fhd}).images.values, expected) <=
        2e-6);
}

TEST_CASE("one coil without maps has a sensitivity of 1, down to a single sample") {
  const auto device = GENERATE(all_devices());
  const Index samples = GENERATE(1, 200);
  mri::Scan scan = random_scan({9, 14}, 1, samples);
  scan.frames[0].maps = {};
  auto model = model_of(scan);
  model.maps = {reference::Vector(scan.matrix.count(), 1)};
  const auto adjoint = adjoint_of_data(model, scan);
  CHECK(relative_error(mri::reconstruct(device, scan, {.method = Method::fhd}).images.values, adjoint) <=
        2e-6);
  if (samples > 1) return;
  // The least image that explains one sample is F^H d / N.
  const auto image = mri::reconstruct(device, scan).images.values;
  CHECK(relative_error(scaled(image, static_cast<float>(scan.matrix.count())), adjoint) <= 0.05);
}

TEST_CASE("unweighted, unregularised SENSE is plain CG on the normal equations") {
  const auto device = GENERATE(all_devices());
  const auto matrix = GENERATE(small_matrices());
  const bool cartesian = GENERATE(false, true);
  const bool exact = GENERATE(false, true);
  const mri::Scan scan = random_scan(matrix, 3, 250, cartesian);
  const auto model = model_of(scan);
  const auto result = mri::reconstruct(
      device, scan, {.iterations = 7, .lambda = 0, .weights = Weighting::none, .exact = exact});
  const auto expected = reference::conjugate_gradient([&](const auto& x) { return normal_of(model, x); },
                                                      adjoint_of_data(model, scan), 7);
  CHECK(result.iterations == 7);
  CHECK(relative_error(result.images.values, expected) <= (exact || cartesian ? 1e-5 : 5e-4));
}

TEST_CASE("lambda is relative to the largest eigenvalue of the weighted operator") {
  const auto device = GENERATE(all_devices());
  mri::Scan scan = random_scan({10, 9}, 2, 120);
  scan.frames[0].weights = magnitudes(scaled(random_values(120, 4), 1e4));
  const auto model = model_of(scan);
  const double shift = 0.1 * largest_eigenvalue(model, scan.matrix.count());
  const auto regularised = [&](const reference::Vector& x) {
    reference::Vector y = normal_of(model, x);
    for (std::size_t i = 0; i < x.size(); ++i) y[i] += shift * x[i];
    return y;
  };
  const auto result = mri::reconstruct(device, scan, {.tolerance = 1e-5, .lambda = 0.1});
  CHECK(result.residual <= 1e-5);
  CHECK(result.converged);
  const auto cut_short = mri::reconstruct(device, scan, {.iterations = 2, .tolerance = 1e-5});
  CHECK_FALSE(cut_short.converged);
  CHECK_THAT(cut_short.warnings.at(0), ContainsSubstring("used all 2 iterations"));
  CHECK(relative_error(result.images.values,
                       reference::conjugate_gradient(regularised, adjoint_of_data(model, scan), 40)) <= 0.02);
}

TEST_CASE("steps beyond the solution of a singular problem do no harm") {
  const auto device = GENERATE(all_devices());
  auto scan = mri::simulate(
                  device, {.matrix = {30, 30}, .coils = 1, .sampling = mri::Sampling::cartesian, .shots = 12})
                  .scan;
  const auto zero_filled = mri::reconstruct(device, scan, {.method = Method::gridding}).images.values;
  CHECK(relative_error(mri::reconstruct(device, scan, {.iterations = 50, .lambda = 0}).images.values,
                       zero_filled) <= 1e-5);
}

TEST_CASE("every sampling and method gives the phantom back, in its own units", "[large]") {
  const auto device = GENERATE(fast_devices());
  const auto sampling = GENERATE(mri::Sampling::radial, mri::Sampling::spiral, mri::Sampling::cartesian);
  const auto method = GENERATE(Method::sense, Method::gridding);
  const auto [scan, truth] = mri::simulate(device, {.matrix = {96, 83}, .coils = 4, .sampling = sampling});
  const auto result = mri::reconstruct(device, scan, {.method = method});
  CAPTURE(sampling, method);
  // What is left is ringing: the phantom's edges have frequencies beyond any matrix.
  CHECK(relative_error(result.images.values, truth) <= 0.14);
  const auto total = [](const auto& values) {
    return std::accumulate(values.begin(), values.end(), std::complex<float>());
  };
  CHECK(std::abs(total(result.images.values) / total(truth) - 1.0F) <= 0.05);
  CHECK(result.warnings.empty());
}

TEST_CASE("scaling the data scales the image and changes nothing else") {
  const auto device = GENERATE(all_devices());
  const auto sampling = GENERATE(mri::Sampling::radial, mri::Sampling::cartesian);
  auto scan = mri::simulate(
                  device, {.matrix = {32, 32}, .coils = 4, .sampling = sampling, .shots = 26, .noise = 0.01})
                  .scan;
  scan.frames[0].maps = {};
  const auto plain = mri::reconstruct(device, scan);
  const auto kspace = scan.frames[0].samples.kspace;
  for (const float factor : {1e-6F, 1e6F, 1e-20F, 1e20F}) {
    scan.frames[0].samples.kspace = scaled(kspace, factor);
    const auto result = mri::reconstruct(device, scan);
    CAPTURE(device, sampling, factor);
    CHECK(relative_error(result.images.values, scaled(plain.images.values, factor)) <= 2e-4);
    CHECK(result.iterations == plain.iterations);
    CHECK(result.notes == plain.notes);
  }
}

TEST_CASE("whitening undoes any mixing of the coils") {
  const auto device = GENERATE(all_devices());
  constexpr Index coils = 3;
  mri::Scan scan = random_scan({10, 9}, coils, 150);
  // Rows of a DFT: noise whose sample covariance is exactly the identity.
  Values noise;
  for (Index i = 0; i < coils * 16; ++i) {
    const Index product = i / 16 * (i % 16);
    noise.push_back(std::polar(1.0F, static_cast<float>(2 * M_PI * static_cast<double>(product) / 16)));
  }
  const mri::ReconstructOptions options{.tolerance = 1e-5, .lambda = 0.01};
  const auto expected = mri::reconstruct(device, scan, options).images.values;

  const Values mixing = random_values(coils * coils, 6);
  const auto mix = [&](const HostArray<std::complex<float>>& values) {
    const Index length = values.size() / coils;
    Values mixed(values.size());
    for (Index i = 0; i < values.size(); ++i) {
      for (Index j = 0; j < coils; ++j)
        mixed[i] += mixing[i / length * coils + j] * values[j * length + i % length];
    }
    return mixed;
  };
  mri::Frame& frame = scan.frames[0];
  frame.samples.kspace = mix(frame.samples.kspace);
  frame.maps = mix(frame.maps);
  scan.noise = mix(noise);
  CHECK(relative_error(mri::reconstruct(device, scan, options).images.values, expected) <= 1e-3);
  CHECK(relative_error(mri::reconstruct(device, scan, {.lambda = 0.01, .whiten = false}).images.values,
                       expected) >= 0.1);
}

TEST_CASE("noise records that cannot whiten are set aside, and a dead coil is left out") {
  const auto device = GENERATE(all_devices());
  mri::Scan scan = random_scan({10, 9}, 2, 150);
  const auto plain = mri::reconstruct(device, scan).images.values;
  scan.noise = Values(200);
  CHECK(relative_error(mri::reconstruct(device, scan).images.values, plain) == 0);
  scan.noise = random_values(2, 1);
  CHECK_THAT(mri::reconstruct(device, scan).warnings.at(0), ContainsSubstring("too few"));

  Values second_is_dead = random_values(100, 1);
  second_is_dead.resize(200);
  scan.noise = second_is_dead;
  const mri::Frame& frame = scan.frames[0];
  const mri::Frame first_coil{{frame.samples.trajectory, frame.samples.kspace.slice(0, 150)},
                              frame.maps.slice(0, 90)};
  CHECK(relative_error(
            mri::reconstruct(device, scan, {.iterations = 5}).images.values,
            mri::reconstruct(device, {scan.matrix, 1, {first_coil}}, {.iterations = 5}).images.values) <=
        1e-4);
}

TEST_CASE("a bad scan or option is refused with its place and value") {
  const Device device = Device::cpu();
  mri::Scan scan = random_scan({8, 8}, 2, 50);
  mri::Frame& frame = scan.frames[0];
  mri::ReconstructOptions options;
  std::string cause;
  SECTION("NaN") {
    Values kspace = random_values(100, 1);
    kspace[57] = {0, NAN};
    frame.samples.kspace = kspace;
    cause = "NaN in k-space, at coil 1, sample 7";
  }
  SECTION("samples") {
    frame.samples.kspace = random_values(98, 1);
    cause = "100 coordinates on 2 axes, but k-space has 98 values";
  }
  SECTION("maps") {
    frame.maps = random_values(64, 1);
    cause = "not 2 coils of 8x8";
  }
  SECTION("weights") {
    frame.weights = std::vector<float>(50, -1);
    cause = "the weight of sample 0 is -1";
  }
  SECTION("no signal") {
    frame.samples.kspace = Values(100);
    cause = "every image sample is zero";
  }
  SECTION("overflow") {
    frame.samples.kspace = Values(100, 3e38F);
    options.weights = Weighting::none;
    cause = "too large for single precision";
  }
  SECTION("axes") {
    scan.axes = {{"slice", 2}};
    cause = "1 frames, but its axes make 2";
  }
  SECTION("lambda") {
    options.lambda = -1;
    cause = "lambda is -1";
  }
  CHECK_THROWS_AS(mri::reconstruct(device, scan, options), InvalidArgument);
  CHECK_THROWS_WITH(mri::reconstruct(device, scan, options), ContainsSubstring(cause));
}

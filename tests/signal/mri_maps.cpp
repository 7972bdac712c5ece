#include <algorithm>

#include "gridkeel/signal/mri/reconstruct.hpp"
#include "gridkeel/signal/mri/simulate.hpp"
#include "problems.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;
using mri::Sampling;

namespace {

/// The least of |estimated^H true| over the phantom: 1 if the maps differ by a phase alone.
double worst_agreement(const HostArray<std::complex<float>>& estimated, const mri::Simulation& simulation) {
  const Index voxels = simulation.true_image.size();
  double worst = 1;
  for (Index voxel = 0; voxel < voxels; ++voxel) {
    std::complex<float> product = 0;
    for (Index i = voxel; i < estimated.size(); i += voxels) {
      product += std::conj(estimated[i]) * simulation.scan.frames[0].maps[i];
    }
    if (simulation.true_image[voxel] > 0.05) worst = std::min<double>(worst, std::abs(product));
  }
  return worst;
}

/// The samples of a 2-D scan on the lines that `keep(ky)` passes.
template <class Keep>
mri::Samples lines_of(const mri::Scan& scan, Keep keep) {
  const mri::Samples& all = scan.frames[0].samples;
  const Index count = all.kspace.size() / scan.coils;
  std::vector<double> trajectory;
  Values kspace;
  for (Index i = 0; i < all.kspace.size(); ++i) {
    const double* k = &all.trajectory[2 * (i % count)];
    if (!keep(static_cast<int>(k[1]))) continue;
    kspace.push_back(all.kspace[i]);
    if (i < count) trajectory.insert(trajectory.end(), k, k + 2);
  }
  return {trajectory, kspace};
}

mri::Simulation cartesian_phantom(const Device& device) {
  return mri::simulate(device,
                       {.matrix = {48, 48}, .coils = 6, .sampling = Sampling::cartesian, .noise = 0.002});
}

}  // namespace

TEST_CASE("ESPIRiT finds the true maps, from any sampling") {
  const auto device = GENERATE(all_devices());
  const auto sampling = GENERATE(Sampling::radial, Sampling::spiral, Sampling::cartesian);
  const auto simulation =
      mri::simulate(device, {.matrix = {45, 38}, .coils = 5, .sampling = sampling, .noise = 0.005});
  const auto maps = mri::estimate_maps(device, simulation.scan);
  CAPTURE(device, sampling);
  CHECK(worst_agreement(maps, simulation) >= 0.998);
  CHECK(maps[0] == std::complex<float>(0));
}

TEST_CASE("ESPIRiT finds the true maps of volumes, of large matrices and of many coils", "[large]") {
  const auto device = GENERATE(fast_devices());
  const auto options =
      GENERATE(mri::SimulateOptions{.matrix = {28, 30, 26}, .coils = 4},
               mri::SimulateOptions{.matrix = {70, 24, 9}, .coils = 4, .sampling = Sampling::cartesian},
               mri::SimulateOptions{.matrix = {201, 150}, .coils = 8, .shots = 40},
               mri::SimulateOptions{.matrix = {40, 40}, .coils = 40, .sampling = Sampling::cartesian});
  const auto simulation = mri::simulate(device, options);
  CAPTURE(device, options.matrix);
  // The smaller patches of a volume resolve less at the edge of the field of view.
  CHECK(worst_agreement(mri::estimate_maps(device, simulation.scan), simulation) >=
        (options.matrix.rank() == 2 ? 0.99 : 0.975));
}

TEST_CASE("estimated maps give nearly the image of the true ones", "[large]") {
  const auto device = GENERATE(fast_devices());
  const auto sampling = GENERATE(Sampling::radial, Sampling::cartesian);
  const double noise = GENERATE(0.0, 0.02, 0.1);
  auto [scan, truth] = mri::simulate(
      device, {.matrix = {96, 96}, .coils = 8, .sampling = sampling, .shots = 50, .noise = noise});
  const auto error = [&, &scan = scan, &truth = truth] {
    return relative_error(magnitudes(mri::reconstruct(device, scan).images.values), truth);
  };
  const double with_true_maps = error();
  scan.frames[0].maps = {};
  CAPTURE(sampling, noise);
  CHECK(error() <= 1.1 * with_true_maps);
}

TEST_CASE("calibration lines give the maps and stay out of the image") {
  const auto device = GENERATE(all_devices());
  const auto [full, truth] = cartesian_phantom(device);
  mri::Scan scan{full.matrix, full.coils, {{lines_of(full, [](int y) { return y % 2 == 0; })}}};
  CHECK_THROWS_WITH(mri::reconstruct(device, scan),
                    ContainsSubstring("centre of k-space is not fully sampled"));

  // As from a separate reference scan, with another brightness.
  mri::Samples& calibration = scan.frames[0].calibration =
      lines_of(full, [](int y) { return std::abs(y) <= 10; });
  calibration.kspace = scaled(calibration.kspace, {0, 7});
  CHECK(relative_error(magnitudes(mri::reconstruct(device, scan).images.values),
                       magnitudes(mri::reconstruct(device, full).images.values)) <= 0.08);
}

TEST_CASE("frames that are too sparse alone pool their samples for maps") {
  const auto device = GENERATE(all_devices());
  const auto [full, truth] = cartesian_phantom(device);
  mri::Scan scan{full.matrix, full.coils, {}, {{"repetition", 2}}};
  for (const int parity : {0, 1})
    scan.frames.push_back({lines_of(full, [=](int y) { return (y & 1) == parity; })});
  const auto images = mri::reconstruct(device, scan).images.values;
  const auto expected = magnitudes(mri::reconstruct(device, full).images.values);
  for (const Index frame : {0, 1}) {
    CHECK(relative_error(magnitudes(images.slice(frame * truth.size(), truth.size())), expected) <= 0.05);
  }
  for (const char* other : {"slice", "contrast", "slices"}) {
    scan.axes[0].name = other;
    CHECK_THROWS_WITH(mri::reconstruct(device, scan), ContainsSubstring("frame 0: there are no coil maps"));
  }
}

TEST_CASE("the echoes of a slice keep their phase difference") {
  const auto device = GENERATE(all_devices());
  mri::Scan scan = cartesian_phantom(device).scan;
  scan.frames[0].maps = {};
  scan.frames.push_back(scan.frames[0]);
  const auto decay = std::polar(0.5F, 2.0F);
  scan.frames[1].samples.kspace = scaled(scan.frames[0].samples.kspace, decay);
  scan.axes = {{"contrast", 2}};
  const auto images = mri::reconstruct(device, scan).images.values;
  const Index voxels = scan.matrix.count();
  CHECK(relative_error(images.slice(voxels, voxels), scaled(images.slice(0, voxels), decay)) <= 1e-3);
}

TEST_CASE("gridding without any way to maps is the root sum of squares, and says so") {
  const auto device = GENERATE(all_devices());
  const auto [full, truth] = cartesian_phantom(device);
  const mri::Scan scan{full.matrix, full.coils, {{lines_of(full, [](int y) { return y % 2 == 0; })}}};
  const auto result = mri::reconstruct(device, scan, {.method = mri::Method::gridding});
  const mri::Samples& samples = scan.frames[0].samples;
  const auto coil_images = exact_adjoint({samples.trajectory.begin(), samples.trajectory.end()},
                                         to_vector(samples.kspace), scan.matrix);
  std::vector<double> expected(truth.size());
  for (std::size_t i = 0; i < coil_images.size(); ++i) {
    double& sum = expected[i % expected.size()];
    sum = std::hypot(sum, std::abs(coil_images[i]) / static_cast<double>(truth.size()));
  }
  CHECK(relative_error(result.images.values, expected) <= 1e-5);
  CHECK_THAT(result.warnings.at(0), ContainsSubstring("root sum of squares"));
}

namespace {

/// A one-frame scan with each sample changed by `change(kx, ky, value)`, which may also move it or drop it.
template <class Change>
mri::Scan changed(const mri::Scan& scan, Change change) {
  const mri::Samples& all = scan.frames[0].samples;
  const Index count = all.kspace.size() / scan.coils;
  std::vector<double> trajectory;
  Values kspace;
  for (Index i = 0; i < all.kspace.size(); ++i) {
    double x = all.trajectory[2 * (i % count)];
    double y = all.trajectory[2 * (i % count) + 1];
    std::complex<float> value = all.kspace[i];
    if (!change(x, y, value)) continue;
    kspace.push_back(value);
    if (i < count) trajectory.insert(trajectory.end(), {x, y});
  }
  return {scan.matrix, scan.coils, {{{trajectory, kspace}}}};
}

/// Against the same samples with the true maps.
double cost_of_estimating(const Device& device, mri::Scan scan, const mri::Scan& with_maps) {
  const auto estimated = magnitudes(mri::reconstruct(device, scan).images.values);
  scan.frames[0].maps = with_maps.frames[0].maps;
  return relative_error(estimated, magnitudes(mri::reconstruct(device, scan).images.values));
}

}  // namespace

TEST_CASE("maps survive an echo off the centre, a zeroed sample and a cut-off echo") {
  const auto device = GENERATE(all_devices());
  const mri::Scan full = cartesian_phantom(device).scan;
  const auto late_echo = [](double& x, double&, auto&) { return (x += 12) < 24; };
  const auto one_gap = [](double x, double y, auto&) { return x != 1 || y != 2; };
  const auto no_dc = [](double x, double y, auto&) { return x != 0 || y != 0; };
  const auto half_echo = [](double x, double, auto&) { return x >= -2; };
  CHECK(cost_of_estimating(device, changed(full, late_echo), full) <= 0.06);
  CHECK(cost_of_estimating(device, changed(full, one_gap), full) <= 0.06);
  CHECK(cost_of_estimating(device, changed(full, no_dc), full) <= 0.06);
  CHECK(cost_of_estimating(device, changed(full, half_echo), full) <= 0.2);
}

TEST_CASE("k-space that is not centred draws a warning") {
  const Device device = Device::cpu();
  const auto from_corner = [](double& x, double& y, auto&) {
    x += x < 0 ? 24 : -24;
    y += y < 0 ? 24 : -24;
    return true;
  };
  const auto result = mri::reconstruct(device, changed(cartesian_phantom(device).scan, from_corner));
  CHECK_THAT(result.warnings.at(0), ContainsSubstring("is k-space centred?"));
}

TEST_CASE("samples of weight 0 do not enter the maps") {
  const auto device = GENERATE(all_devices());
  const auto simulation = mri::simulate(device, {.matrix = {40, 40}, .coils = 4, .noise = 0.005});
  mri::Scan scan = simulation.scan;
  mri::Frame& frame = scan.frames[0];
  const Index count = frame.samples.kspace.size() / scan.coils;
  constexpr Index spoiled = Index{3} * 80;
  Values kspace = scaled(frame.samples.kspace, 1);
  const Values junk = scaled(random_values(spoiled, 1), 1e3);
  std::copy(junk.begin(), junk.end(), kspace.begin());
  std::vector<float> weights(count, 1);
  std::fill_n(weights.begin(), spoiled, 0);
  frame.samples.kspace = kspace;
  frame.weights = weights;
  CHECK(worst_agreement(mri::estimate_maps(device, scan), simulation) >= 0.998);
}

TEST_CASE("a threshold of 0 masks nothing, and a slice of noise is no error") {
  const auto device = GENERATE(all_devices());
  mri::Scan scan = cartesian_phantom(device).scan;
  const auto maps = mri::estimate_maps(device, scan, 0, {.threshold = 0});
  std::vector<double> power(scan.matrix.count());
  for (Index i = 0; i < maps.size(); ++i) power[i % scan.matrix.count()] += std::norm(maps[i]);
  CHECK(relative_error(power, std::vector<double>(power.size(), 1)) <= 1e-5);

  scan.frames[0].maps = {};
  scan.frames[0].samples.kspace = random_values(scan.frames[0].samples.kspace.size(), 1);
  const auto image = magnitudes(mri::reconstruct(device, scan).images.values);
  CHECK(*std::min_element(image.begin(), image.end()) > 0);
}

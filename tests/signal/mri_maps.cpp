#include "gridkeel/core/error.hpp"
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
  scan.axes[0].name = "slice";
  CHECK_THROWS_AS(mri::reconstruct(device, scan), InvalidArgument);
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

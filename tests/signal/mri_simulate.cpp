#include <set>

#include "gridkeel/core/error.hpp"
#include "gridkeel/signal/mri/simulate.hpp"
#include "problems.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;

TEST_CASE("simulated samples near the centre are the DFT of the true image") {
  const auto device = GENERATE(all_devices());
  const auto matrix = GENERATE(GridShape(96, 81), GridShape(40, 44, 37));
  const auto sampling = GENERATE(mri::Sampling::radial, mri::Sampling::spiral, mri::Sampling::cartesian);
  const auto [scan, image] =
      mri::simulate(device, {.matrix = matrix, .coils = 3, .sampling = sampling, .shots = 3});
  auto model = model_of(scan);
  const auto all_points = std::exchange(model.points, {});
  const Index samples = std::ssize(all_points) / matrix.rank();
  std::vector<Index> central;
  for (Index i = 0; i < samples && central.size() < 30; ++i) {
    const double* k = &all_points[i * matrix.rank()];
    if (!std::all_of(k, k + matrix.rank(), [](double along) { return std::abs(along) <= 2; })) continue;
    central.push_back(i);
    model.points.insert(model.points.end(), k, k + matrix.rank());
  }
  REQUIRE(central.size() >= 5);
  const auto expected = reference::sense_forward(model, to_vector(image));
  for (Index coil = 0; coil < scan.coils; ++coil) {
    Values found;
    for (const Index i : central) found.push_back(scan.frames[0].samples.kspace[coil * samples + i]);
    CAPTURE(matrix, sampling, coil);
    CHECK(relative_error(found, expected[coil]) <= 0.02);
  }
}

TEST_CASE("simulated maps have a root sum of squares of 1") {
  const auto device = GENERATE(all_devices());
  const auto matrix = GENERATE(GridShape(9, 8), GridShape(5, 6, 4));
  const Index coils = GENERATE(1, 7, 32);
  const auto maps = mri::simulate(device, {.matrix = matrix, .coils = coils, .shots = 1}).scan.frames[0].maps;
  std::vector<double> power(matrix.count());
  for (Index i = 0; i < maps.size(); ++i) power[i % matrix.count()] += std::norm(maps[i]);
  CHECK(relative_error(power, std::vector<double>(power.size(), 1)) <= 1e-6);
}

TEST_CASE("simulated noise has the stated size, and follows the seed") {
  const auto device = GENERATE(all_devices());
  const auto kspace = [&](double noise, std::uint64_t seed) {
    const auto scan =
        mri::simulate(device, {.matrix = {32, 32}, .coils = 4, .noise = noise, .seed = seed}).scan;
    return to_vector(scan.frames[0].samples.kspace);
  };
  const auto clean = kspace(0, 1);
  const auto noisy = kspace(0.1, 1);
  double variance = 0;
  for (std::size_t i = 0; i < clean.size(); ++i)
    variance += std::norm(noisy[i] - clean[i]) / static_cast<double>(clean.size());
  CHECK(std::sqrt(variance) == Approx(0.1 * 32).epsilon(0.02));
  CHECK((kspace(0.1, 1) == noisy));
  CHECK((kspace(0.1, 2) != noisy));
}

TEST_CASE("a simulated Cartesian scan has as many distinct lines as were asked for") {
  const auto matrix = GENERATE(GridShape(4, 33), GridShape(4, 12, 9));
  const Index shots = GENERATE(1, 2, 17, 33);
  const auto scan =
      mri::simulate(Device::cpu(),
                    {.matrix = matrix, .coils = 1, .sampling = mri::Sampling::cartesian, .shots = shots})
          .scan;
  const auto& k = scan.frames[0].samples.trajectory;
  std::set<std::vector<double>> places;
  for (const double* point = k.begin(); point != k.end(); point += matrix.rank())
    places.emplace(point, point + matrix.rank());
  CHECK(std::ssize(places) == 4 * shots);
  CHECK(k.size() == 4 * shots * matrix.rank());
}

TEST_CASE("a simulation that makes no sense is refused") {
  const Device device = Device::cpu();
  CHECK_THROWS_AS(mri::simulate(device, {.matrix = GridShape(8)}), InvalidArgument);
  CHECK_THROWS_AS(mri::simulate(device, {.coils = 0}), InvalidArgument);
  CHECK_THROWS_AS(mri::simulate(device, {.noise = -1}), InvalidArgument);
  CHECK_THROWS_WITH(mri::simulate(device, {.sampling = mri::Sampling::cartesian, .shots = 129}),
                    ContainsSubstring("128 lines"));
  CHECK_THROWS_WITH(mri::simulate(device, {.matrix = {10'000, 10'000, 10'000}}),
                    ContainsSubstring("the host has"));
}

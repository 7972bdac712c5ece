// A user's program, compiled without nvcc: it recovers an image from non-uniform samples, and saves it.

#include <filesystem>
#include <gridkeel/core/buffer.hpp>
#include <gridkeel/core/version.hpp>
#include <gridkeel/io/mri.hpp>
#include <gridkeel/reference/compare.hpp>
#include <gridkeel/reference/dft.hpp>
#include <gridkeel/signal/nufft.hpp>
#include <gridkeel/solvers/cg.hpp>
#include <iostream>
#include <random>

namespace gk = gridkeel;
using Complex = gk::Complex<double>;

int main() {
  const gk::GridShape shape(8, 6);
  constexpr gk::Index point_count = 400;
  std::mt19937 engine(1);
  std::uniform_real_distribution<double> uniform(-4, 4);
  std::vector<double> points(2 * point_count);
  for (double& k : points) k = uniform(engine);
  gk::reference::Vector truth(shape.count());
  for (auto& value : truth) value = {uniform(engine), uniform(engine)};

  // Solves F^H F x = F^H d.
  const auto device = gk::Device::best();
  const gk::signal::Nufft<double> nufft(device, shape, gk::upload(device, points), {.tolerance = 1e-9});
  auto samples = gk::upload(device, gk::reference::forward_dft(points, truth, {shape.x(), shape.y()}));
  gk::Buffer<Complex> right_side(device, shape.count());
  nufft.adjoint(samples, right_side);
  const gk::FunctionOperator<Complex> normal(
      device, shape.count(), shape.count(),
      [&](const gk::Device&, gk::Span<const Complex> input, gk::Span<Complex> output) {
        nufft.apply(input, samples);
        nufft.adjoint(samples, output);
      });
  auto x = gk::zeros<Complex>(device, shape.count());
  const auto report = gk::solvers::cg(device, normal, right_side, x, {.tolerance = 1e-9});

  const auto image = gk::download(x);
  const std::filesystem::path file = "recovered.h5";
  gk::io::write_images(
      file, {.matrix = shape, .values = std::vector<std::complex<float>>(image.begin(), image.end())});
  const double error = gk::reference::relative_error(gk::io::read_images(file).values, truth);
  std::filesystem::remove(file);

  std::cout << "gridkeel " << gk::version() << " on " << device.name() << ": " << report << "; error "
            << error << '\n';
  return report.converged() && error < 1e-6 ? 0 : 1;
}

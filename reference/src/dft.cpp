#include "gridkeel/reference/dft.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "require.hpp"

namespace gridkeel::reference {
namespace {

/// Sizes padded with ones to three axes.
struct Grid {
  explicit Grid(const Sizes& given) : axes(given.size()) {
    if (axes < 1 || axes > 3) {
      throw std::invalid_argument("reference: a grid has 1 to 3 axes, not " + std::to_string(axes));
    }
    for (std::size_t axis = 0; axis < axes; ++axis) {
      if (given[axis] < 1) {
        throw std::invalid_argument("reference: an axis cannot have size " + std::to_string(given[axis]));
      }
      sizes[axis] = given[axis];
    }
  }

  std::size_t voxels() const { return sizes[0] * sizes[1] * sizes[2]; }

  /// (x - floor(N / 2)) / N: where a voxel lies along an axis, in fields of view.
  long double position(std::size_t axis, std::size_t x) const {
    const std::size_t centre = sizes[axis] / 2;
    return (static_cast<long double>(x) - centre) / sizes[axis];
  }

  std::size_t axes;
  std::array<std::size_t, 3> sizes{1, 1, 1};
};

/// exp(2 pi i turns). Whole turns go first, in extended precision, so a large phase loses no accuracy.
Complex phasor(long double turns) {
  const auto angle = static_cast<double>(2 * std::numbers::pi_v<long double> * (turns - std::rint(turns)));
  return {std::cos(angle), std::sin(angle)};
}

/// a b, without the recovery of infinities that makes std::complex's product several times slower.
Complex times(const Complex& a, const Complex& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// One sample's row of F (sign -1) or column of F^H (sign +1) is the outer product of these three tables.
std::array<Vector, 3> phase_tables(const Grid& grid, const std::vector<double>& points, std::size_t sample,
                                   int sign) {
  std::array<Vector, 3> tables;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double k = axis < grid.axes ? points[sample * grid.axes + axis] : 0;
    tables[axis].resize(grid.sizes[axis]);
    for (std::size_t x = 0; x < grid.sizes[axis]; ++x)
      tables[axis][x] = phasor(sign * k * grid.position(axis, x));
  }
  return tables;
}

/// The 1-D DFT of every line of n values that lie `stride` apart.
Vector transform_lines(const Vector& data, std::size_t n, std::size_t stride, int sign) {
  Vector roots(n);
  for (std::size_t j = 0; j < n; ++j) roots[j] = phasor(sign * static_cast<long double>(j) / n);

  Vector result(data.size());
  for (std::size_t i = 0; i < data.size(); ++i) {
    const std::size_t k = i / stride % n;
    const std::size_t first = i - k * stride;
    for (std::size_t x = 0; x < n; ++x) result[i] += times(data[first + x * stride], roots[k * x % n]);
  }
  return result;
}

}  // namespace

Vector forward_dft(const std::vector<double>& points, const Vector& image, const Sizes& sizes) {
  const Grid grid(sizes);
  Vector samples(points.size() / grid.axes);
  require_size("points", points.size(), samples.size() * grid.axes);
  require_size("the image", image.size(), grid.voxels());

  for (std::size_t m = 0; m < samples.size(); ++m) {
    const auto [along_x, along_y, along_z] = phase_tables(grid, points, m, -1);
    const Complex* voxel = image.data();
    for (const Complex& phase_z : along_z) {
      Complex plane = 0;
      for (const Complex& phase_y : along_y) {
        Complex row = 0;
        for (const Complex& phase_x : along_x) row += times(*voxel++, phase_x);
        plane += times(row, phase_y);
      }
      samples[m] += times(plane, phase_z);
    }
  }
  return samples;
}

Vector adjoint_dft(const std::vector<double>& points, const Vector& samples, const Sizes& sizes) {
  const Grid grid(sizes);
  require_size("points", points.size(), samples.size() * grid.axes);

  Vector image(grid.voxels());
  for (std::size_t m = 0; m < samples.size(); ++m) {
    const auto [along_x, along_y, along_z] = phase_tables(grid, points, m, +1);
    Complex* voxel = image.data();
    for (const Complex& phase_z : along_z) {
      const Complex plane = times(samples[m], phase_z);
      for (const Complex& phase_y : along_y) {
        const Complex row = times(plane, phase_y);
        for (const Complex& phase_x : along_x) *voxel++ += times(row, phase_x);
      }
    }
  }
  return image;
}

Vector adjoint_dft_at(const std::vector<double>& points, const Vector& samples, const Sizes& sizes,
                      const std::vector<std::int64_t>& voxels) {
  const Grid grid(sizes);
  require_size("points", points.size(), samples.size() * grid.axes);

  Vector values;
  for (const std::int64_t voxel : voxels) {
    auto offset = static_cast<std::size_t>(voxel);
    if (offset >= grid.voxels()) {
      throw std::invalid_argument("reference: voxel " + std::to_string(voxel) + " is outside a grid of " +
                                  std::to_string(grid.voxels()));
    }
    std::array<long double, 3> position{};
    for (std::size_t axis = 0; axis < grid.axes; ++axis) {
      position[axis] = grid.position(axis, offset % grid.sizes[axis]);
      offset /= grid.sizes[axis];
    }

    std::complex<long double> sum = 0;  // Ten million additions in double would cost three digits.
    for (std::size_t m = 0; m < samples.size(); ++m) {
      long double turns = 0;
      for (std::size_t axis = 0; axis < grid.axes; ++axis)
        turns += points[m * grid.axes + axis] * position[axis];
      sum += times(samples[m], phasor(turns));
    }
    values.emplace_back(sum);
  }
  return values;
}

Vector uniform_dft(const Vector& data, const Sizes& sizes, int sign) {
  const Grid grid(sizes);
  require_size("the data", data.size(), grid.voxels());
  if (sign != -1 && sign != 1) {
    throw std::invalid_argument("reference: a DFT's sign is -1 or +1, not " + std::to_string(sign));
  }

  // The exponential is a product over axes, so the sum is taken one axis at a time.
  Vector result = data;
  std::size_t stride = 1;
  for (const std::size_t n : grid.sizes) {
    result = transform_lines(result, n, stride, sign);
    stride *= n;
  }
  return result;
}

}  // namespace gridkeel::reference

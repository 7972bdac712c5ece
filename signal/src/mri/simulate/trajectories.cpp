#include "mri/simulate/trajectories.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "gridkeel/core/error.hpp"

namespace gridkeel::mri {
namespace {

using std::numbers::pi;
using Point = std::array<double, 3>;

constexpr Index nyquist_arms = 16;

double length_of(const GridShape& matrix, int axis) { return static_cast<double>(matrix[axis]); }
double longest_in_plane(const GridShape& matrix) {
  return std::max(length_of(matrix, 0), length_of(matrix, 1));
}
double longest(const GridShape& matrix) { return std::max(longest_in_plane(matrix), length_of(matrix, 2)); }
double fraction(double value) { return value - std::floor(value); }

double count_shots(const SimulateOptions& options) {
  const GridShape& matrix = options.matrix;
  if (options.shots) return static_cast<double>(*options.shots);
  if (options.sampling == Sampling::spiral) return nyquist_arms;
  if (options.sampling == Sampling::cartesian) return length_of(matrix, 1) * length_of(matrix, 2);
  return std::ceil(pi / 2 * std::pow(longest(matrix), matrix.rank() - 1));
}

/// About two samples to a Nyquist cell along a spiral arm.
double samples_in_arm(const GridShape& matrix) {
  const double n = longest_in_plane(matrix);
  return std::ceil(pi * n * n / (2 * nyquist_arms) + 2 * n);
}

void append(std::vector<double>& trajectory, int rank, const Point& k) {
  for (int axis = 0; axis < rank; ++axis) trajectory.push_back(static_cast<float>(k[axis]));
}

Point spoke_direction(int rank, double spoke) {
  if (rank == 2) {
    const double angle = spoke * pi * (std::sqrt(5.0) - 1) / 2;
    return {std::cos(angle), std::sin(angle), 0};
  }
  // The two golden means of Chan et al. (2009).
  const double z = fraction(0.4656 * spoke);
  const double azimuth = 2 * pi * fraction(0.6823 * spoke);
  return {std::sqrt(1 - z * z) * std::cos(azimuth), std::sqrt(1 - z * z) * std::sin(azimuth), z};
}

void append_spokes(std::vector<double>& trajectory, const GridShape& matrix, Index spokes) {
  const double n = longest(matrix);
  for (Index spoke = 0; spoke < spokes; ++spoke) {
    const Point direction = spoke_direction(matrix.rank(), static_cast<double>(spoke));
    for (Index i = 0; i < 2 * static_cast<Index>(n); ++i) {
      const double radius = (static_cast<double>(i) - n + 0.5) / 2;
      Point k{};
      for (int axis = 0; axis < matrix.rank(); ++axis)
        k[axis] = radius * direction[axis] * length_of(matrix, axis) / n;
      append(trajectory, matrix.rank(), k);
    }
  }
}

void append_spirals(std::vector<double>& trajectory, const GridShape& matrix, Index arms) {
  const double turns = longest_in_plane(matrix) / (2 * nyquist_arms);
  const double samples = samples_in_arm(matrix);
  for (Index z = -(matrix.z() / 2); z < matrix.z() - matrix.z() / 2; ++z) {
    for (Index arm = 0; arm < arms; ++arm) {
      for (Index i = 0; i < static_cast<Index>(samples); ++i) {
        // The radius grows evenly at first, then as sqrt(t), which keeps the speed along the arm constant.
        const double t = static_cast<double>(i) / samples;
        const double radius = t / std::sqrt(0.05 + 0.95 * t);
        const double angle = 2 * pi * (turns * radius + static_cast<double>(arm) / static_cast<double>(arms));
        append(trajectory, matrix.rank(),
               {radius * std::cos(angle) * length_of(matrix, 0) / 2,
                radius * std::sin(angle) * length_of(matrix, 1) / 2, static_cast<double>(z)});
      }
    }
  }
}

void append_lines(std::vector<double>& trajectory, const GridShape& matrix, Index lines) {
  if (lines > matrix.y() * matrix.z()) {
    throw InvalidArgument(fmt::format("the matrix {} has {} lines, fewer than the {} shots asked for",
                                      to_string(matrix), matrix.y() * matrix.z(), lines));
  }
  // The central block is up to 24 lines across, and takes at most half of the shots.
  const auto block = std::min<Index>(
      24, static_cast<Index>(std::pow(static_cast<double>(lines) / 2, 1.0 / (matrix.rank() - 1))));
  const auto is_central = [&](Index k) { return k >= -(block / 2) && k < block - block / 2; };
  const Index central = std::min(block, matrix.y()) * std::min(block, matrix.z());
  const Index outer = matrix.y() * matrix.z() - central;
  Index owed = 0;
  for (Index line = 0; line < matrix.y() * matrix.z(); ++line) {
    const Index y = line % matrix.y() - matrix.y() / 2;
    const Index z = line / matrix.y() - matrix.z() / 2;
    if (!is_central(y) || !is_central(z)) {
      owed += lines - central;
      if (owed < outer) continue;
      owed -= outer;
    }
    for (Index x = -(matrix.x() / 2); x < matrix.x() - matrix.x() / 2; ++x) {
      append(trajectory, matrix.rank(),
             {static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)});
    }
  }
}

}  // namespace

double count_samples(const SimulateOptions& options) {
  const GridShape& matrix = options.matrix;
  if (options.sampling == Sampling::spiral)
    return count_shots(options) * samples_in_arm(matrix) * length_of(matrix, 2);
  return count_shots(options) *
         (options.sampling == Sampling::radial ? 2 * longest(matrix) : length_of(matrix, 0));
}

std::vector<double> make_trajectory(const SimulateOptions& options) {
  const auto shots = static_cast<Index>(count_shots(options));
  std::vector<double> trajectory;
  trajectory.reserve(static_cast<std::size_t>(count_samples(options)) * options.matrix.rank());
  if (options.sampling == Sampling::radial) append_spokes(trajectory, options.matrix, shots);
  if (options.sampling == Sampling::spiral) append_spirals(trajectory, options.matrix, shots);
  if (options.sampling == Sampling::cartesian) append_lines(trajectory, options.matrix, shots);
  return trajectory;
}

}  // namespace gridkeel::mri

#pragma once

#include <cmath>

#include "gridkeel/core/complex.hpp"

namespace gridkeel::mri {

struct Vector3 {
  double x, y, z;
};

/// The Shepp-Logan head with Toft's contrast, as ellipses or ellipsoids. The field of view is -1 to 1 on each
/// axis, and y runs down the picture.
class Phantom {
 public:
  explicit Phantom(int rank) : rank_(rank) {
    struct Row {
      double intensity;
      Vector3 radii, centre;
      double degrees;
    };
    constexpr Row rows[count] = {
        {1.0, {0.69, 0.92, 0.81}, {0, 0, 0}, 0},         {-0.8, {0.6624, 0.874, 0.78}, {0, 0.0184, 0}, 0},
        {-0.2, {0.11, 0.31, 0.22}, {0.22, 0, 0}, 18},    {-0.2, {0.16, 0.41, 0.28}, {-0.22, 0, 0}, -18},
        {0.1, {0.21, 0.25, 0.41}, {0, -0.35, -0.15}, 0}, {0.1, {0.046, 0.046, 0.05}, {0, -0.1, 0.25}, 0},
        {0.1, {0.046, 0.046, 0.05}, {0, 0.1, 0.25}, 0},  {0.1, {0.046, 0.023, 0.05}, {-0.08, 0.605, 0}, 0},
        {0.1, {0.023, 0.023, 0.02}, {0, 0.606, 0}, 0},   {0.1, {0.023, 0.046, 0.02}, {0.06, 0.605, 0}, 0}};
    for (int i = 0; i < count; ++i) {
      parts_[i] = {rows[i].intensity, rows[i].radii, rows[i].centre,
                   detail::phasor<double>(-rows[i].degrees / 360)};
      if (rank == 2) parts_[i].centre.z = 0;
    }
  }

  GK_HD double at(const Vector3& u) const {
    double sum = 0;
    for (const Ellipsoid& e : parts_) {
      const Complex<double> v = e.to_own_axes * Complex<double>(u.x - e.centre.x, u.y - e.centre.y);
      const double square =
          abs2(v.re / e.radii.x) + abs2(v.im / e.radii.y) + abs2((u.z - e.centre.z) / e.radii.z);
      if (square <= 1) sum += e.intensity;
    }
    return sum;
  }

  /// The mean over the field of view of at(u) exp(-pi i k.u), with k in cycles.
  GK_HD Complex<double> transform(const Vector3& k) const {
    Complex<double> sum = 0;
    for (const Ellipsoid& e : parts_) {
      const Complex<double> v = e.to_own_axes * Complex<double>(k.x, k.y);
      const double phase =
          M_PI * std::sqrt(abs2(v.re * e.radii.x) + abs2(v.im * e.radii.y) + abs2(k.z * e.radii.z));
      const double area = M_PI * e.radii.x * e.radii.y / 4;
      const double shape = rank_ == 2 ? area * unit_disc(phase) : area * e.radii.z * 2 / 3 * unit_ball(phase);
      const double turns = -(k.x * e.centre.x + k.y * e.centre.y + k.z * e.centre.z) / 2;
      sum += e.intensity * shape * detail::phasor<double>(turns);
    }
    return sum;
  }

 private:
  static constexpr int count = 10;

  struct Ellipsoid {
    double intensity;
    Vector3 radii, centre;
    Complex<double> to_own_axes;  ///< A rotation about z.
  };

  // The transforms of a disc and a ball, as 1 at 0; by their series where the closed forms cancel.
  GK_HD static double unit_disc(double r) { return r < 1e-3 ? 1 - r * r / 8 : 2 * ::j1(r) / r; }
  GK_HD static double unit_ball(double r) {
    return r < 1e-2 ? 1 - r * r / 10 : 3 * (std::sin(r) - r * std::cos(r)) / (r * r * r);
  }

  int rank_;
  Ellipsoid parts_[count];
};

}  // namespace gridkeel::mri

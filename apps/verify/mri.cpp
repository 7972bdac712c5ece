#include "verify/mri.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/reference/compare.hpp"
#include "gridkeel/reference/dft.hpp"
#include "gridkeel/signal/nufft.hpp"

namespace gridkeel::apps {
namespace {

using reference::Vector;
using Places = std::vector<std::int64_t>;
using HostValues = HostArray<std::complex<float>>;

reference::Sizes sizes_of(const GridShape& shape) {
  reference::Sizes sizes;
  for (int axis = 0; axis < shape.rank(); ++axis) sizes.push_back(shape[axis]);
  return sizes;
}

/// As many places as a second or so allows, when each takes `terms` terms.
Index affordable(double terms) { return static_cast<Index>(std::clamp(2e8 / terms, 4.0, 256.0)); }

/// At a lone voxel, each sample needs its own sine and cosine.
constexpr double terms_per_phase = 20;

/// Random places, and the one with the largest value: it keeps a relative error from resting on near zeros.
template <class Values>
Places choose_places(const Values& values, Index size, Index count, std::mt19937_64& random) {
  Places places{std::max_element(values.begin(), values.begin() + size,
                                 [](auto a, auto b) { return std::abs(a) < std::abs(b); }) -
                values.begin()};
  std::uniform_int_distribution<Index> anywhere(0, size - 1);
  while (static_cast<Index>(places.size()) < count) places.push_back(anywhere(random));
  return places;
}

template <class Values>
Vector pick(const Values& values, const Places& places) {
  Vector picked;
  for (const Index place : places) picked.emplace_back(values[place]);
  return picked;
}

std::vector<double> pick_points(const HostArray<double>& trajectory, int rank, const Places& samples) {
  std::vector<double> points;
  for (const Index sample : samples)
    points.insert(points.end(), &trajectory[sample * rank], &trajectory[sample * rank] + rank);
  return points;
}

template <class Image>
Vector coil_image(const HostValues& maps, Index coil, const Image& image) {
  Vector product = reference::to_vector(image);
  for (std::size_t i = 0; i < product.size(); ++i)
    product[i] *= maps[static_cast<Index>(coil * product.size() + i)];
  return product;
}

void append(Vector& to, const Vector& more) { to.insert(to.end(), more.begin(), more.end()); }

class FrameCheck {
 public:
  FrameCheck(const detail::SolvedFrame& frame, const mri::Scan& scan, std::uint64_t seed)
      : frame_(frame),
        matrix_(scan.matrix),
        coils_(scan.coils),
        samples_(frame.samples.kspace.size() / scan.coils),
        passes_(static_cast<double>(scan.coils) * static_cast<double>(scan.frames.size())),
        points_(frame.samples.trajectory.begin(), frame.samples.trajectory.end()),
        random_(seed + frame.frame),
        voxels_(choose_places(frame.image, matrix_.count(),
                              affordable(terms_per_phase * passes_ * static_cast<double>(samples_)),
                              random_)) {}

  double of_adjoint(bool divide_by_sensitivity) const {
    Vector sum(voxels_.size());
    std::vector<double> power(voxels_.size());
    for (Index coil = 0; coil < coils_; ++coil) {
      const Vector image = weighted_adjoint(measured(coil));
      for (std::size_t i = 0; i < voxels_.size(); ++i) {
        const reference::Complex sensitivity = frame_.maps.empty() ? image[i] : map(coil, i);
        sum[i] += std::conj(sensitivity) * image[i];
        power[i] += std::norm(sensitivity);
      }
    }
    for (std::size_t i = 0; divide_by_sensitivity && i < sum.size(); ++i) {
      if (power[i] > 0) sum[i] /= frame_.maps.empty() ? std::sqrt(power[i]) : power[i];
    }
    return reference::relative_error(pick(frame_.image, voxels_), sum);
  }

  // E x at every sample is beyond the reference, so it comes from a NUFFT in double, which is checked in
  // turn.
  double of_sense() {
    const Device cpu = Device::cpu();
    const signal::Nufft<double> nufft(cpu, matrix_, wrap(cpu, points_.data(), std::ssize(points_)),
                                      {.tolerance = 1e-6});
    const Places spots = choose_places(frame_.samples.kspace, samples_,
                                       affordable(passes_ * static_cast<double>(matrix_.count())), random_);
    const std::vector<double> spot_points = pick_points(frame_.samples.trajectory, matrix_.rank(), spots);
    Vector fast_spots;
    Vector exact_spots;
    Vector right_side(voxels_.size());
    Vector left_side = pick(frame_.residual, voxels_);
    for (Index coil = 0; coil < coils_; ++coil) {
      const Vector image = coil_image(frame_.maps, coil, frame_.image);
      Vector predicted(samples_);
      nufft.apply(wrap(cpu, image.data(), matrix_.count()), wrap(cpu, predicted.data(), samples_));
      append(fast_spots, pick(predicted, spots));
      append(exact_spots, reference::forward_dft(spot_points, image, sizes_of(matrix_)));

      const Vector from_prediction = weighted_adjoint(std::move(predicted));
      const Vector from_data = weighted_adjoint(measured(coil));
      for (std::size_t i = 0; i < voxels_.size(); ++i) {
        left_side[i] += std::conj(map(coil, i)) * from_prediction[i];
        right_side[i] += std::conj(map(coil, i)) * from_data[i];
      }
    }
    for (std::size_t i = 0; i < voxels_.size(); ++i)
      left_side[i] += frame_.shift * reference::Complex(frame_.image[voxels_[i]]);
    return reference::relative_error(left_side, right_side) +
           reference::relative_error(fast_spots, exact_spots);
  }

 private:
  Vector measured(Index coil) const {
    return reference::to_vector(frame_.samples.kspace.slice(coil * samples_, samples_));
  }
  reference::Complex map(Index coil, std::size_t i) const {
    return frame_.maps[coil * matrix_.count() + voxels_[i]];
  }

  Vector weighted_adjoint(Vector samples) const {
    for (std::size_t i = 0; i < frame_.weights.size(); ++i) samples[i] *= frame_.weights[i];
    return reference::adjoint_dft_at(points_, samples, sizes_of(matrix_), voxels_);
  }

  const detail::SolvedFrame& frame_;
  GridShape matrix_;
  Index coils_, samples_;
  double passes_;
  std::vector<double> points_;
  std::mt19937_64 random_;
  Places voxels_;
};

}  // namespace

double verify_threshold(mri::Method method) { return method == mri::Method::fhd ? 1e-5 : 1e-3; }

double verify_frame(const detail::SolvedFrame& frame, const mri::Scan& scan, mri::Method method,
                    std::uint64_t seed) {
  FrameCheck check(frame, scan, seed);
  return frame.residual.empty() ? check.of_adjoint(method == mri::Method::gridding) : check.of_sense();
}

double verify_simulation(const mri::Simulation& simulation, std::uint64_t seed) {
  const mri::Scan& scan = simulation.scan;
  const mri::Frame& frame = scan.frames.front();
  const int rank = scan.matrix.rank();
  const Index samples = frame.samples.kspace.size() / scan.coils;
  Places spots;
  for (Index sample = 0; sample < samples; ++sample) {
    double square = 0;
    for (int axis = 0; axis < rank; ++axis) square += abs2(frame.samples.trajectory[sample * rank + axis]);
    if (square <= 4 * 4) spots.push_back(sample);
  }
  std::shuffle(spots.begin(), spots.end(), std::mt19937_64(seed));
  spots.resize(
      std::min<std::size_t>(spots.size(), affordable(static_cast<double>(scan.coils * scan.matrix.count()))));

  Vector simulated;
  Vector from_voxels;
  for (Index coil = 0; coil < scan.coils; ++coil) {
    append(simulated, pick(frame.samples.kspace.slice(coil * samples, samples), spots));
    append(from_voxels, reference::forward_dft(pick_points(frame.samples.trajectory, rank, spots),
                                               coil_image(frame.maps, coil, simulation.true_image),
                                               sizes_of(scan.matrix)));
  }
  return spots.empty() ? NAN : reference::relative_error(simulated, from_voxels);
}

}  // namespace gridkeel::apps

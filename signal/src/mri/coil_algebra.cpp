#include "mri/coil_algebra.hpp"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>

#include "gridkeel/core/detail/execution.hpp"

namespace gridkeel::mri {
namespace {

using Matrix = Eigen::MatrixXcf;
using ByRows = Eigen::Matrix<HostValue, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

std::vector<HostValue> by_columns(const Matrix& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

/// a a^H, in blocks of columns on every thread.
Matrix gram(const Matrix& a) {
  constexpr Index block = 48;
  Matrix product(a.rows(), a.rows());
  detail::for_each_range(Device::cpu(), a.rows(), block, [&](Index begin, Index end) {
    product.block(begin, begin, a.rows() - begin, end - begin).noalias() =
        a.bottomRows(a.rows() - begin) * a.middleRows(begin, end - begin).adjoint();
  });
  return product.selfadjointView<Eigen::Lower>();
}

}  // namespace

SingularVectors left_singular_vectors(const std::vector<HostValue>& matrix, Index rows, double floor) {
  const Matrix a = Eigen::Map<const ByRows>(matrix.data(), rows, static_cast<Index>(matrix.size()) / rows);
  // Decompose the smaller of a a^H and a^H a.
  const bool wide = a.rows() <= a.cols();
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(wide ? gram(a) : gram(a.adjoint()));
  const Eigen::VectorXf energies = solver.eigenvalues().reverse();
  Index kept = 0;
  while (kept < energies.size() && energies[kept] > 0 && energies[kept] >= floor * energies[0]) ++kept;

  Matrix vectors = solver.eigenvectors().rightCols(kept).rowwise().reverse();
  if (!wide) {
    vectors = a * vectors;
    vectors.colwise().normalize();
  }
  return {by_columns(vectors), {energies.data(), energies.data() + energies.size()}};
}

std::vector<HostValue> projector_onto(const std::vector<HostValue>& vectors, Index size) {
  const Eigen::Map<const Matrix> basis(vectors.data(), size, static_cast<Index>(vectors.size()) / size);
  return by_columns(gram(basis).transpose());
}

std::vector<HostValue> whitening_matrix(const HostValues& noise, Index coils) {
  // Below this share of the largest, a variance is float's rounding.
  constexpr float dead = 1e-6F;
  Matrix samples = Eigen::Map<const ByRows>(noise.data(), coils, noise.size() / coils);
  const float largest = samples.cwiseAbs().maxCoeff();
  if (largest == 0) return {};
  samples.real() /= largest;
  samples.imag() /= largest;

  const Eigen::SelfAdjointEigenSolver<Matrix> solver(gram(samples));
  const Eigen::ArrayXf variances = solver.eigenvalues();
  const Eigen::VectorXf gains =
      (variances > dead * variances.maxCoeff()).select((variances.mean() / variances).sqrt(), 0);
  const Matrix scaled = solver.eigenvectors() * gains.asDiagonal();
  const Matrix whitening = scaled * solver.eigenvectors().adjoint();
  return by_columns(whitening.transpose());
}

}  // namespace gridkeel::mri

#include "optimize/lbfgs/compact_form.hpp"

#include <Eigen/LU>
#include <cmath>

namespace gridkeel::solvers {

void CompactForm::shift(Index dropped, Index added) {
  const Index before = pairs();
  const Index kept = before - dropped;
  const Index after = kept + added;
  const auto from = [&](Index a) { return a / kept * before + a % kept + dropped; };
  const auto to = [&](Index a) { return a / kept * after + a % kept; };
  for (std::vector<double>* matrix : {&whole_, &free_}) {
    std::vector<double> shifted(4 * after * after);
    for (Index a = 0; a < 2 * kept; ++a) {
      for (Index b = 0; b < 2 * kept; ++b)
        shifted[to(a) * 2 * after + to(b)] = (*matrix)[from(a) * 2 * before + from(b)];
    }
    *matrix = std::move(shifted);
  }
  curvatures_.erase(curvatures_.begin(), curvatures_.begin() + dropped);
  curvatures_.resize(after);
}

void CompactForm::keep_newest(int kept) { shift(pairs() - kept, 0); }

void CompactForm::add_pair(double curvature, const std::vector<double>& products) {
  shift(0, 1);
  curvatures_.back() = curvature;
  const Index count = pairs();
  const auto set = [&](std::vector<double>& matrix, Index a, Index b, double value) {
    matrix[a * 2 * count + b] = matrix[b * 2 * count + a] = value;
  };
  const auto with_free_y = [&](Index column) { return products[4 * column + 1]; };
  const auto with_held_s = [&](Index column) { return products[4 * column + 3]; };
  const auto with_s = [&](Index column) { return products[4 * column + 2] + with_held_s(column); };

  // A product over all variables less the one over F is taken as the one over the rest, without cancellation.
  const Index new_y = count - 1;
  const Index new_s = 2 * count - 1;
  for (Index column = 0; column < 2 * count; ++column) {
    set(free_, new_y, column, -with_free_y(column));
    if (column == new_y) continue;
    set(whole_, new_s, column, with_s(column));
    set(free_, new_s, column, with_held_s(column));
  }
}

void CompactForm::add_to_free_products(const std::vector<double>& change) {
  for (std::size_t k = 0; k < change.size(); ++k) free_[k] -= change[k];
}

std::vector<double> CompactForm::solve(const std::vector<double>& matrix, double theta,
                                       const std::vector<double>& right_sides) const {
  using Matrix = Eigen::MatrixXd;
  const Index count = pairs();
  const Index size = 2 * count;
  Matrix system = Eigen::Map<const Matrix>(matrix.data(), size, size);
  // Steps shrink by orders of magnitude, so each is scaled to unit length.
  Eigen::VectorXd scales(size);
  for (Index j = 0; j < count; ++j) {
    system(j, j) -= theta * curvatures_[j];
    scales[j] = 1 / std::sqrt(theta * curvatures_[j]);
    scales[count + j] = 1 / std::sqrt(whole_[(count + j) * (size + 1)]);
  }
  system = scales.asDiagonal() * system * scales.asDiagonal();
  Matrix solution = scales.asDiagonal() *
                    Eigen::Map<const Matrix>(right_sides.data(), size, std::ssize(right_sides) / size);
  solution = system.partialPivLu().solve(solution).eval();
  solution = scales.asDiagonal() * solution;
  return {solution.data(), solution.data() + solution.size()};
}

std::vector<double> CompactForm::middle(double theta) const {
  std::vector<double> scaled_identity(whole_.size());
  for (Index a = 0; a < 2 * pairs(); ++a) scaled_identity[a * (2 * pairs() + 1)] = theta;
  return solve(whole_, theta, scaled_identity);
}

std::vector<double> CompactForm::solve_free(double theta, const std::vector<double>& right_side) const {
  return solve(free_, theta, right_side);
}

}  // namespace gridkeel::solvers

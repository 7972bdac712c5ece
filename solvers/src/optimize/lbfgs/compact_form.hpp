#pragma once

#include <vector>

#include "gridkeel/core/types.hpp"

namespace gridkeel::solvers {

/// The small matrices of B = theta I - V N V', where V = [Y S] holds the history's changes and then its
/// steps, oldest first (Byrd, Nocedal and Schnabel 1994). With D the diagonal of S'Y and L the part below it,
///
///   theta N^-1 = [-theta D  L'; L  S'S],
///
/// and minimising over the free variables F takes theta N^-1 - V_F'V_F. Matrices are dense, and symmetric.
class CompactForm {
 public:
  /// Forgets all but the newest `kept` pairs.
  void keep_newest(int kept);
  /// `products` are those of Passes::multiply_path_and_pair, for a V that includes the new pair.
  void add_pair(double curvature, const std::vector<double>& products);
  /// Adds to V_F'V_F, when variables are freed or held.
  void add_to_free_products(const std::vector<double>& change);

  /// N.
  std::vector<double> middle(double theta) const;
  /// (theta N^-1 - V_F'V_F)^-1 times a vector.
  std::vector<double> solve_free(double theta, const std::vector<double>& right_side) const;

 private:
  Index pairs() const { return static_cast<Index>(curvatures_.size()); }
  /// Drops the oldest pairs, and appends rows and columns of zeros for new ones.
  void shift(Index dropped, Index added);
  std::vector<double> solve(const std::vector<double>& matrix, double theta,
                            const std::vector<double>& right_sides) const;

  std::vector<double> curvatures_;
  /// theta N^-1, and the same less V_F'V_F, both without the term in theta.
  std::vector<double> whole_, free_;
};

}  // namespace gridkeel::solvers

#pragma once

#include <cstddef>
#include <vector>

namespace gridkeel::reference {

using Reals = std::vector<double>;

/// The BFGS updates of I / gamma by each step and the change in the gradient over it, oldest first.
struct QuasiNewton {
  double gamma = 1;
  std::vector<Reals> steps, changes;
};

/// -B^-1 g, by the two-loop recursion.
Reals lbfgs_direction(const QuasiNewton& model, const Reals& g);

/// The first local minimum of the model on the path P(x - t g), found one breakpoint at a time.
Reals cauchy_point(const QuasiNewton& model, const Reals& x, const Reals& g, const Reals& lower,
                   const Reals& upper);

/// The model's minimum over the variables that are off their bounds at the Cauchy point, projected onto the
/// box. If that is uphill from x, the point where the way to the minimum leaves the box.
Reals lbfgs_b_target(const QuasiNewton& model, const Reals& x, const Reals& g, const Reals& lower,
                     const Reals& upper);

/// Follows a minimiser, and compares the first point that each iteration tries with the textbook's. The first
/// model has gamma = 1 / |g|, over the variables that can move.
class LbfgsAudit {
 public:
  /// Without bounds, both are empty.
  explicit LbfgsAudit(std::size_t history, Reals lower = {}, Reals upper = {});

  /// To be told of every evaluation.
  void evaluated(const Reals& x, const Reals& g);
  /// To be told when the last evaluation has ended an iteration.
  void accepted();

  /// The largest relative error of a move so far.
  double error() const { return error_; }

 private:
  void compare(const Reals& trial);

  std::size_t history_;
  Reals lower_, upper_, x_, g_, last_x_, last_g_;
  QuasiNewton model_;
  bool compared_ = false;
  double error_ = 0;
};

}  // namespace gridkeel::reference

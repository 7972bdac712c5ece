#pragma once

#include <memory>
#include <optional>

#include "optimize/descent.hpp"
#include "optimize/lbfgs/history.hpp"

namespace gridkeel::solvers {

/// What a model is told of its history, beyond the vectors.
struct Curvature {
  /// The inverse Hessian before any pair is gamma I.
  double gamma = 1;
  /// s.y of the newest pair, if the model has not seen that yet.
  std::optional<double> of_new_pair;
};

/// The quadratic model of f that the history defines.
template <class T>
class Model {
 public:
  virtual ~Model() = default;

  /// Writes the direction to the model's minimum into the history's next step, and the point that it leads to
  /// into the trial x. Returns the longest step that stays in the box, or nothing if rounding has spoilt the
  /// model.
  virtual std::optional<double> propose(const Curvature& curvature) = 0;
};

template <class T>
std::unique_ptr<Model<T>> make_unbounded_model(const Device& device, Descent<T>& descent,
                                               History<T>& history);

template <class T>
std::unique_ptr<Model<T>> make_bounded_model(Totals& totals, const Box<T>& box, Descent<T>& descent,
                                             History<T>& history);

}  // namespace gridkeel::solvers

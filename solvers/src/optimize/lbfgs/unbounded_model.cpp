// The two-loop recursion, with each loop run on the host over the products s_i.y_j of older steps with newer
// changes. That leaves three passes, which read the steps S twice and the changes Y once:
//
//   S'g and S'y for the new y       then the first loop gives a
//   r = -gamma (g - Y a) and Y'r    then the second loop gives b
//   d = r + S b, and x + d

#include <algorithm>
#include <cmath>

#include "optimize/lbfgs/model.hpp"
#include "optimize/lbfgs/passes.hpp"

namespace gridkeel::solvers {
namespace {

template <class T>
class UnboundedModel final : public Model<T> {
 public:
  UnboundedModel(const Device& device, Descent<T>& descent, History<T>& history)
      : descent_(descent),
        history_(history),
        passes_(device, descent.x().size(), history.capacity()),
        products_(history.capacity()) {}

  std::optional<double> propose(const Curvature& curvature) override {
    const T* g = descent_.gradient().data();
    T* r = descent_.trial_gradient().data();
    Combination<T> direction{-curvature.gamma, g, {}, {}};
    if (history_.size() > 0) {
      const std::vector<double> a = first_loop(curvature);
      std::vector<double> weights = a;
      for (double& weight : weights) weight *= curvature.gamma;
      const auto changes_r =
          passes_.combine_and_multiply({-curvature.gamma, g, history_.changes(), weights}, r);
      direction = {1, r, history_.steps(), second_loop(a, changes_r)};
    }
    if (!std::ranges::all_of(direction.weights, [](double b) { return std::isfinite(b); }))
      return std::nullopt;
    passes_.combine_and_step(direction, r, descent_.x().data(), history_.next_step().data(),
                             descent_.trial_x().data());
    return infinity;
  }

 private:
  /// s_i.y_j, for i <= j.
  double product(int i, int j) const { return products_[history_.slot(j)][j - i]; }

  /// a_j = s_j.(g - the sum of a_l y_l over newer pairs) / s_j.y_j
  std::vector<double> first_loop(const Curvature& curvature) {
    const int size = history_.size();
    const auto sums =
        passes_.multiply(history_.steps(), descent_.gradient().data(), history_.changes().back());
    if (curvature.of_new_pair) {
      std::vector<double>& newest = products_[history_.slot(size - 1)];
      newest.assign(1, *curvature.of_new_pair);
      for (int i = size - 2; i >= 0; --i) newest.push_back(sums[2 * i + 1]);
    }
    std::vector<double> a(size);
    for (int j = size - 1; j >= 0; --j) {
      double sum = sums[std::size_t{2} * j];
      for (int l = j + 1; l < size; ++l) sum -= a[l] * product(j, l);
      a[j] = sum / product(j, j);
    }
    return a;
  }

  /// b_j = -a_j - y_j.(r + the sum of b_l s_l over older pairs) / s_j.y_j
  std::vector<double> second_loop(const std::vector<double>& a, const std::vector<double>& changes_r) const {
    std::vector<double> b(a.size());
    for (int j = 0; j < history_.size(); ++j) {
      double sum = changes_r[j];
      for (int l = 0; l < j; ++l) sum += b[l] * product(l, j);
      b[j] = -a[j] - sum / product(j, j);
    }
    return b;
  }

  Descent<T>& descent_;
  History<T>& history_;
  Passes<T> passes_;
  /// For each slot, its y times its own s and then each older one.
  std::vector<std::vector<double>> products_;
};

}  // namespace

template <class T>
std::unique_ptr<Model<T>> make_unbounded_model(const Device& device, Descent<T>& descent,
                                               History<T>& history) {
  return std::make_unique<UnboundedModel<T>>(device, descent, history);
}

template std::unique_ptr<Model<float>> make_unbounded_model(const Device&, Descent<float>&, History<float>&);
template std::unique_ptr<Model<double>> make_unbounded_model(const Device&, Descent<double>&,
                                                             History<double>&);

}  // namespace gridkeel::solvers

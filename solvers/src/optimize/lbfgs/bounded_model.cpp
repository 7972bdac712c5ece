// L-BFGS-B's direction: the Cauchy point picks the free variables, and the model is minimised over those.
// That minimum is projected onto the box, or cut short if the projection leads uphill (Morales and Nocedal
// 2011). The history is read once for its products and once for the direction.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gridkeel/core/error.hpp"
#include "optimize/lbfgs/cauchy.hpp"
#include "optimize/lbfgs/compact_form.hpp"
#include "optimize/lbfgs/free_set.hpp"
#include "optimize/lbfgs/line.hpp"
#include "optimize/lbfgs/model.hpp"
#include "optimize/lbfgs/passes.hpp"
#include "optimize/lbfgs/subspace_step.hpp"

namespace gridkeel::solvers {
namespace {

/// Breakpoints are sorted up to this multiple of the time at which the minimum is expected.
constexpr double look_ahead = 4;

/// Products with one of `probes` probes.
std::vector<double> products_with(const std::vector<double>& products, std::size_t probe,
                                  std::size_t probes) {
  std::vector<double> result(products.size() / probes);
  for (std::size_t j = 0; j < result.size(); ++j) result[j] = products[j * probes + probe];
  return result;
}

template <class T>
class BoundedModel final : public Model<T> {
 public:
  BoundedModel(Totals& totals, const Box<T>& box, Descent<T>& descent, History<T>& history)
      : totals_(totals),
        box_(box),
        descent_(descent),
        history_(history),
        column_table_(totals.device(), most_columns()),
        passes_(totals.device(), variables(), most_columns()),
        selection_(totals.device(), variables()),
        cauchy_(totals, selection_, variables(), most_columns()),
        free_set_(totals.device(), selection_, variables(), most_columns()) {}

  std::optional<double> propose(const Curvature& curvature) override {
    const Path<T> path{box_, descent_.x(), descent_.gradient(), descent_.trial_gradient()};
    list_columns();
    form_.keep_newest(history_.size() - (curvature.of_new_pair ? 1 : 0));
    const std::optional<Piece> cauchy = cauchy_point(path, curvature);
    if (!cauchy) return std::nullopt;
    form_.add_to_free_products(free_set_.update(path, cauchy->time, columns_on_device()));

    const Span<T> free_move = descent_.trial_x();
    passes_.combine({-curvature.gamma, path.g.data(), columns_, subspace_weights(*cauchy, curvature.gamma)},
                    free_move.data());
    const Span<T> direction = history_.next_step();
    StepSums step = subspace_step<T>(totals_, path, cauchy->time, free_move, 1, direction);
    if (step.slope >= 0 && step.feasible_share < 1) {
      step = subspace_step<T>(totals_, path, cauchy->time, free_move, step.feasible_share, direction);
    }
    if (!std::isfinite(step.slope)) return std::nullopt;
    Line<T>{.box = box_, .x = path.x, .direction = direction, .trial_x = descent_.trial_x()}.move(
        totals_.device(), 1);
    return step.max_step;
  }

 private:
  Index variables() const { return descent_.x().size(); }
  int most_columns() const { return 2 * history_.capacity(); }
  Span<const T*> columns_on_device() { return column_table_.span().first(std::ssize(columns_)); }

  void list_columns() {
    columns_ = history_.changes();
    for (const T* step : history_.steps()) columns_.push_back(step);
    upload(totals_.device(), columns_, columns_on_device());
  }

  /// Also enters a new pair in the compact form, which takes the same pass over the history.
  std::optional<Piece> cauchy_point(const Path<T>& path, const Curvature& curvature) {
    PathSums sums = cauchy_.start(path);
    // Without a history the variables do not interact, and each one's minimum is at gamma.
    if (columns_.empty())
      return std::isfinite(curvature.gamma) ? std::optional(Piece{.time = curvature.gamma}) : std::nullopt;

    const auto products = passes_.multiply_path_and_pair(columns_, path, columns_.back(),
                                                         history_.changes().back(), free_set_.is_free());
    if (curvature.of_new_pair) form_.add_pair(*curvature.of_new_pair, products);
    const Hessian hessian{1 / curvature.gamma, form_.middle(1 / curvature.gamma)};
    Piece piece{0, sums.speed_squared, products_with(products, 0, 4), std::vector<double>(columns_.size())};
    while (piece.speed_squared > 0) {
      const double best = hessian.best_time(piece);
      if (!std::isfinite(look_ahead * best)) return std::nullopt;
      if (best < sums.next_breakpoint) {
        piece.time = std::max(piece.time, best);
        break;
      }
      const WalkEnd end =
          cauchy_.walk(path, columns_on_device(), hessian, piece, look_ahead * best, descent_.trial_x());
      if (end.found) return end.piece;
      const double time = end.piece.time;
      sums = cauchy_.measure(path, time);
      const auto fresh = passes_.multiply_path(columns_, path, time);
      piece = {time, sums.speed_squared, products_with(fresh, 0, 2), products_with(fresh, 1, 2)};
    }
    return piece;
  }

  /// The free variables' move from x is gamma (V v - g), where (theta N^-1 - V_F'V_F) v = theta V'z + V'd.
  std::vector<double> subspace_weights(const Piece& cauchy, double gamma) const {
    if (columns_.empty()) return {};
    std::vector<double> right_side(columns_.size());
    for (std::size_t j = 0; j < columns_.size(); ++j)
      right_side[j] = cauchy.stopped[j] + gamma * cauchy.moving[j];
    return form_.solve_free(1 / gamma, right_side);
  }

  Totals& totals_;
  Box<T> box_;
  Descent<T>& descent_;
  History<T>& history_;
  /// V = [Y S].
  Columns<T> columns_;
  Buffer<const T*> column_table_;
  CompactForm form_;
  Passes<T> passes_;
  Selection selection_;
  CauchySearch<T> cauchy_;
  FreeSet<T> free_set_;
};

}  // namespace

template <class T>
std::unique_ptr<Model<T>> make_bounded_model(Totals& totals, const Box<T>& box, Descent<T>& descent,
                                             History<T>& history) {
  constexpr Index most_variables = std::numeric_limits<std::uint32_t>::max();
  if (descent.x().size() > most_variables) {
    throw InvalidArgument(fmt::format("lbfgs: x has {} variables, but with bounds it may have {} at most",
                                      descent.x().size(), most_variables));
  }
  return std::make_unique<BoundedModel<T>>(totals, box, descent, history);
}

template std::unique_ptr<Model<float>> make_bounded_model(Totals&, const Box<float>&, Descent<float>&,
                                                          History<float>&);
template std::unique_ptr<Model<double>> make_bounded_model(Totals&, const Box<double>&, Descent<double>&,
                                                           History<double>&);

}  // namespace gridkeel::solvers

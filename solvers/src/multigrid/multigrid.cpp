#include "gridkeel/solvers/multigrid.hpp"

#include <fmt/core.h>

#include <optional>
#include <ostream>

#include "cg_recurrence.hpp"
#include "multigrid/cycle.hpp"
#include "multigrid/unknowns.hpp"

namespace gridkeel::solvers {
namespace {

template <class T>
PoissonBox checked_box(const PoissonProblem& problem) {
  if (problem.shift < 0) {
    throw InvalidArgument(fmt::format(
        "multigrid needs a shift of 0 or more, not {}; the direct solver takes any", problem.shift));
  }
  return make_box<T>(problem);
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const MultigridReport& report) {
  stream << static_cast<const Report&>(report);
  return report.balance.balanced
             ? stream
             : stream << ", once a mean of " << report.balance.mean << " was taken out of f";
}

template <class T>
class Multigrid<T>::State {
 public:
  State(Device on, const PoissonProblem& problem)
      : device(std::move(on)),
        box(checked_box<T>(problem)),
        matrix(device, box.unknowns(), box.unknowns(),
               [this](const Device&, Span<const T> x, Span<T> y) {
                 multiply(device, hierarchy_->levels()[0], x, y);
               },
               {.capturable = true}),
        cycle(device, box.unknowns(), box.unknowns(),
              [this](const Device&, Span<const T> b, Span<T> u) { cycle_->run(b, u); },
              {.capturable = true}) {
    if (box.unknowns() == 0) return;
    hierarchy_.emplace(device, box);
    cycle_.emplace(device, hierarchy_->levels());
  }

  void set_coefficient(Span<const T> coefficient) {
    check_coefficient<T>(device, {box, coefficient});
    // Only the terms of Dirichlet values need it again.
    const Index kept = box.needs_balance ? 0 : coefficient.size();
    if (kept != coefficient_.size()) coefficient_ = Buffer<T>(device, kept);
    copy(device, coefficient.first(kept), coefficient_);
    if (hierarchy_) hierarchy_->set_coefficient({box, coefficient});
  }

  MultigridReport solve(Span<const T> f, Span<T> u, const BoundaryValues<T>& values,
                        const MultigridOptions& options) {
    const RightSide<T> right_side = make_right_side<T>(device, {box, coefficient_}, f, values);
    detail::check_span(device, u, f.size(), "u");
    const Survey seen = survey(device, right_side);
    Buffer<T> b(device, box.unknowns());
    pack_right_side<T>(device, right_side, seen, b);

    const bool all_unknown = box.unknowns() == box.points();
    Buffer<T> packed(device, all_unknown ? 0 : box.unknowns());
    pack<T>(device, box, u, packed);
    MultigridReport report{iterate(b, all_unknown ? u : packed.span(), options), seen.balance};
    unpack<T>(device, box, packed, u);
    set_wall_nodes(device, right_side, u);
    if (box.needs_balance) remove_mean(device, box, u);
    return report;
  }

  const Device device;
  const PoissonBox box;
  const FunctionOperator<T> matrix, cycle;

 private:
  // Alone, a cycle still takes the best step along its correction, so that a jump cannot make it diverge.
  Report iterate(Span<const T> b, Span<T> x, const MultigridOptions& options) {
    constexpr Index usual_limit = 200;
    CgOptions iteration = options.iteration;
    iteration.max_iterations = iteration.max_iterations.value_or(usual_limit);
    if (!recurrence_) recurrence_.emplace(matrix, &cycle);
    return solve_by_recurrence(*recurrence_, b, x, iteration, options.with_cg);
  }

  Buffer<T> coefficient_;
  std::optional<Hierarchy<T>> hierarchy_;
  std::optional<Cycle<T>> cycle_;
  std::optional<CgRecurrence<T>> recurrence_;
};

template <class T>
Multigrid<T>::Multigrid(const Device& device, const PoissonProblem& problem, Span<const T> coefficient)
    : state_(std::make_unique<State>(device, problem)) {
  state_->set_coefficient(coefficient);
}
template <class T>
Multigrid<T>::Multigrid(Multigrid&&) noexcept = default;
template <class T>
Multigrid<T>& Multigrid<T>::operator=(Multigrid&&) noexcept = default;
template <class T>
Multigrid<T>::~Multigrid() = default;

template <class T>
void Multigrid<T>::set_coefficient(Span<const T> coefficient) {
  state_->set_coefficient(coefficient);
}

template <class T>
MultigridReport Multigrid<T>::solve(Span<const T> f, Span<T> u, const BoundaryValues<T>& values,
                                    const MultigridOptions& options) {
  return state_->solve(f, u, values, options);
}

template <class T>
const LinearOperator<T>& Multigrid<T>::matrix() const {
  return state_->matrix;
}

template <class T>
const LinearOperator<T>& Multigrid<T>::cycle() const {
  return state_->cycle;
}

template class Multigrid<float>;
template class Multigrid<double>;

}  // namespace gridkeel::solvers

#include "checks/check.hpp"
#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/reference/cg.hpp"
#include "gridkeel/solvers/cg.hpp"

namespace gridkeel::apps {
namespace {

// The periodic operator (A x)[i] = 2.1 x[i] - x[i - 1] - x[i + 1].
constexpr double diagonal = 2.1;

template <class T>
double cg_error(const Device& device, Random& random) {
  using Value = Complex<T>;
  constexpr Index n = 5003;
  constexpr int steps = 20;
  const auto stencil = [](const Device& on, Span<const Value> x, Span<Value> y) {
    set_zero(on, y);
    axpy(on, T(diagonal), x, y);
    for (const Index shift : {Index{1}, n - 1}) {
      axpy(on, T(-1), x.subspan(shift, n - shift), y.first(n - shift));
      axpy(on, T(-1), x.first(shift), y.subspan(n - shift, shift));
    }
  };
  const auto plain_stencil = [](const reference::Vector& x) {
    reference::Vector y(n);
    for (Index i = 0; i < n; ++i) y[i] = diagonal * x[i] - x[(i + n - 1) % n] - x[(i + 1) % n];
    return y;
  };
  const auto b = random_values<T>(n, random);
  auto x = zeros<Value>(device, n);
  const FunctionOperator<Value> a(device, n, n, stencil, {.capturable = true});
  const auto report = solvers::cg(device, a, upload(device, b), x, {.tolerance = 0, .max_iterations = steps});
  if (report.iterations != steps) return 1;
  return reference::relative_error(
      download(x), reference::conjugate_gradient(plain_stencil, reference::to_vector(b), steps));
}

}  // namespace

std::vector<Check> solver_checks() {
  return {{"solvers.cg.float", 1e-4, cg_error<float>}, {"solvers.cg.double", 1e-12, cg_error<double>}};
}

}  // namespace gridkeel::apps

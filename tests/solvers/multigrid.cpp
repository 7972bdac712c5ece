#include "gridkeel/solvers/multigrid.hpp"

#include <sstream>

#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/reference/compare.hpp"
#include "poisson_cases.hpp"

namespace gridkeel::testing {
namespace {

using solvers::Centring;
using solvers::Multigrid;
using solvers::PoissonProblem;

/// Solves, holds the result to the reference's equations, and returns the iterations.
template <class T = double>
Index iterations_for(const Device& device, const PoissonCase& host, bool with_cg = true,
                     double tolerance = 1e-8) {
  CAPTURE(describe(host.problem), with_cg);
  DeviceCase<T> arrays(device, host);
  const auto report = Multigrid<T>(device, host.problem, arrays.coefficient)
                          .solve(arrays.f, arrays.u, arrays.values, {{.tolerance = tolerance}, with_cg});
  CAPTURE(report);
  CHECK(report.converged());
  // The solver's own norm counts a node on a wall less, by up to 8.
  CHECK(reference::poisson_residual(host.grid, host.f, arrays.solution()) <=
        (host.grid.on_nodes ? 8 : 1.1) * tolerance);
  return report.iterations;
}

/// Random f, and a coefficient of `inside` in a ball that follows no grid line.
PoissonCase case_with_inclusion(const PoissonProblem& problem, double inside) {
  PoissonCase host = random_case(problem, false);
  const GridShape& shape = problem.shape;
  for (Index i = 0; i < shape.count(); ++i) {
    double distance = 0;
    for (Index axis = 0, rest = i; axis < shape.rank(); rest /= shape[static_cast<int>(axis++)]) {
      const auto size = static_cast<double>(shape[static_cast<int>(axis)]);
      distance += abs2(std::fmod(static_cast<double>(rest), size) / size - 0.43);
    }
    host.grid.coefficient.push_back(distance < abs2(0.27) ? inside : 1);
  }
  return host;
}

TEST_CASE("multigrid solves the reference's equations on small and odd grids") {
  const Device device = GENERATE(all_devices());
  const GridShape shape = GENERATE(GridShape(1), GridShape(2), GridShape(3), GridShape(2, 3),
                                   GridShape(13, 1), GridShape(7, 5, 3));
  for (int kind = 0; kind < 10; ++kind) {
    const bool on_nodes = kind >= 5;
    if (on_nodes && (shape.x() == 1 || shape == GridShape(13, 1))) continue;
    PoissonCase host = random_case({shape,
                                    boundaries_numbered(on_nodes ? 38 * kind : 31 * kind),
                                    {0.5, 2, 1},
                                    Centring(on_nodes),
                                    kind == 6 ? 0.7 : 0});
    for (const double value : host.f) host.grid.coefficient.push_back(std::exp(value));
    CHECK(iterations_for(device, host, kind % 3 != 0) <= 25);
  }
}

TEST_CASE("multigrid is of second order with a smooth coefficient, for every combination of boundaries",
          "[large]") {
  const Device device = GENERATE(fast_devices());
  for (int number = 0; number < 50; ++number) {
    const auto error = [&](Index intervals) {
      PoissonProblem problem{.boundaries = boundaries_numbered(number), .centring = Centring(number / 25)};
      problem.shape = GridShape::generate(2, [&](int axis) {
        return intervals + (number >= 25 && problem.boundaries[axis].low != Boundary::periodic ? 1 : 0);
      });
      const PoissonCase known = manufactured_case(problem, true);
      DeviceCase<double> arrays(device, known);
      CHECK(Multigrid<double>(device, known.problem, arrays.coefficient)
                .solve(arrays.f, arrays.u, arrays.values, {{.tolerance = 1e-11}})
                .converged());
      return largest_error(known, arrays.solution());
    };
    CAPTURE(number);
    CHECK(std::log2(error(45) / error(90)) == Approx(2).margin(0.2));
  }
}

TEST_CASE("multigrid's iterations do not grow with the grid, whatever its size", "[large]") {
  const Device device = GENERATE(fast_devices());
  const int kind = GENERATE(0, 62, 81);
  for (const GridShape& shape :
       {GridShape(31), GridShape(4095), GridShape(4096), GridShape(4097), GridShape(100'001),
        GridShape(32, 32), GridShape(257, 257), GridShape(499, 311), GridShape(4097, 9),
        GridShape(16, 16, 16), GridShape(65, 67, 61)}) {
    PoissonCase host = random_case({shape, boundaries_numbered(kind)});
    host.grid.coefficient = manufactured_case(host.problem, true).grid.coefficient;
    CHECK(iterations_for(device, host) <= 10);
    CHECK(iterations_for(device, host, false) <= 15);
  }
}

TEST_CASE("multigrid takes unequal spacings, shifts and float", "[large]") {
  const Device device = GENERATE(fast_devices());
  CHECK(iterations_for(device, random_case({{90, 110}, boundaries_numbered(7), {1, 0.01}})) <= 10);
  CHECK(iterations_for(
            device, random_case({{40, 35, 30}, boundaries_numbered(56), {10, 1, 3}, Centring::node})) <= 10);
  for (const double shift : {1e-5, 1e3}) {
    CHECK(iterations_for(
              device, random_case({{75, 75}, boundaries_numbered(6), {1, 1}, Centring::cell, shift})) <= 10);
  }
  CHECK(iterations_for<float>(device, random_case({{33, 30, 21}, boundaries_numbered(5)}), true, 1e-5) <= 10);
}

TEST_CASE("multigrid takes a coefficient that jumps by 1e4", "[large]") {
  const Device device = GENERATE(fast_devices());
  const double inside = GENERATE(1e4, 1e-4);
  for (const GridShape& shape :
       {GridShape(50, 50), GridShape(401, 401), GridShape(20, 20, 20), GridShape(61, 64, 70)}) {
    for (const int kind : {31, 62}) {
      const PoissonCase host = case_with_inclusion({shape, boundaries_numbered(kind)}, inside);
      CHECK(iterations_for(device, host, true, 1e-7) <= 12);
      CHECK(iterations_for(device, host, false, 1e-7) <= 18);
    }
  }
}

TEST_CASE("multigrid takes a checkerboard of contrast 1e4", "[large]") {
  const Device device = GENERATE(fast_devices());
  const Index n = GENERATE(64, 250);
  PoissonCase host = random_case({{n, n}}, false);
  for (Index i = 0; i < n * n; ++i)
    host.grid.coefficient.push_back((i % n * 7 / n + i / n * 7 / n) % 2 == 0 ? 1e4 : 1);
  std::fill(host.f.begin(), host.f.end(), 1);
  CHECK(iterations_for(device, host) <= 65);
}

TEST_CASE("multigrid gives the direct solver's answer and balance, and starts from u") {
  const Device device = GENERATE(all_devices());
  const PoissonCase host =
      random_case({{19, 12}, boundaries_numbered(GENERATE(1, 17)), {1, 0.5}, Centring::node});
  DeviceCase<double> direct(device, host);
  DeviceCase<double> iterated(device, host);
  const auto balance =
      solvers::PoissonPlan<double>(device, host.problem).solve(direct.f, direct.u, direct.values);
  Multigrid<double> multigrid(device, host.problem,
                              DeviceCase<double>(device, case_with_inclusion(host.problem, 9)).coefficient);
  CHECK(multigrid.solve(iterated.f, iterated.u, iterated.values, {{.max_iterations = 2}}).status ==
        solvers::Status::iteration_limit);
  multigrid.set_coefficient({});
  const auto report = multigrid.solve(iterated.f, iterated.u, iterated.values, {{.tolerance = 1e-12}});
  CHECK(reference::relative_error(iterated.solution(), direct.solution()) <= 1e-10);
  CHECK(report.balance.mean == balance.mean);
  CHECK(report.balance.balanced == balance.balanced);
  CHECK(multigrid.solve(direct.f, direct.u, direct.values).iterations == 0);
}

TEST_CASE("a constant f between insulating walls is all imbalance") {
  const Device device = GENERATE(all_devices());
  PoissonCase host = random_case({{9, 7}, boundaries_numbered(6), {1, 1}, Centring::node}, false);
  std::fill(host.f.begin(), host.f.end(), 0.1);
  DeviceCase<double> arrays(device, host);
  const auto report = Multigrid<double>(device, host.problem).solve(arrays.f, arrays.u);
  CHECK(report.converged());
  CHECK(report.balance.mean == Approx(0.1));
  CHECK_THAT((std::ostringstream() << report).str(), ContainsSubstring("a mean of 0.1 was taken out"));
  CHECK(norm(device, arrays.u) == 0);
  CHECK(solvers::poisson_residual<double>(device, host.problem, arrays.f, arrays.u) <= 1e-15);
}

TEST_CASE("a cycle is symmetric and positive, and preconditions the caller's CG") {
  const Device device = GENERATE(all_devices());
  const PoissonCase host = case_with_inclusion({{11, 9, 7}, boundaries_numbered(85)}, 1e4);
  DeviceCase<double> arrays(device, host);
  const Multigrid<double> multigrid(device, host.problem, arrays.coefficient);
  Buffer<double> other(device, arrays.f.size());
  multigrid.cycle().apply(arrays.f, arrays.u);
  multigrid.cycle().apply(arrays.coefficient, other);
  CHECK(dot(device, arrays.coefficient, arrays.u) == Approx(dot(device, other, arrays.f)).epsilon(1e-10));
  CHECK(dot(device, arrays.f, arrays.u) > 0);

  CHECK(solvers::cg(device, multigrid.matrix(), multigrid.cycle(), arrays.f, arrays.u).converged());
  scale(device, -1, arrays.u);
  CHECK(reference::poisson_residual(host.grid, host.f, arrays.solution()) <= 1.1e-8);
}

TEST_CASE("multigrid refuses a coefficient that is not positive, a NaN and a negative shift") {
  const Device device = GENERATE(all_devices());
  std::vector<double> numbers(12, 1);
  for (const double bad : {0.0, -2.0, double{INFINITY}, double{NAN}}) {
    numbers[7] = bad;
    CHECK_THROWS_WITH(Multigrid<double>(device, {{4, 3}}, upload(device, numbers)),
                      ContainsSubstring("at (x, y) = (3, 1), not a positive number"));
  }
  auto u = zeros<double>(device, 12);
  CHECK_THROWS_WITH(Multigrid<double>(device, {{4, 3}}).solve(upload(device, numbers), u),
                    ContainsSubstring("f is nan"));
  CHECK_THROWS_WITH(Multigrid<double>(device, {{4, 4}}, u), ContainsSubstring("12 elements where 16"));
  CHECK_THROWS_WITH(Multigrid<double>(device, {.shape = {4, 3}, .shift = -1}),
                    ContainsSubstring("shift of 0 or more"));
}

}  // namespace
}  // namespace gridkeel::testing

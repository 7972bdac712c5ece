#include "gridkeel/solvers/cg.hpp"

#include <limits>
#include <random>
#include <sstream>

#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/reference/cg.hpp"
#include "gridkeel/reference/compare.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;
using reference::relative_error;
using solvers::Status;

namespace {

/// (A x)[i] = diagonal x[i] + beside x[i + 1] + conj(beside) x[i - 1].
template <class T>
struct Tridiagonal {
  Index n;
  double diagonal;
  T beside = T(-1);

  FunctionOperator<T> on(const Device& device, bool capturable = true) const {
    const auto apply = [*this](const Device& where, Span<const T> x, Span<T> y) {
      set_zero(where, y);
      axpy(where, T(diagonal), x, y);
      axpy(where, beside, x.subspan(1, n - 1), y.first(n - 1));
      axpy(where, conj(beside), x.first(n - 1), y.subspan(1, n - 1));
    };
    return {device, n, n, apply, {.capturable = capturable}};
  }

  reference::Vector operator()(const reference::Vector& x) const {
    const reference::Complex b = HostType<T>(beside);
    reference::Vector y(n);
    for (Index i = 0; i < n; ++i) {
      y[i] = diagonal * x[i] + (i + 1 < n ? b * x[i + 1] : 0.0) + (i > 0 ? std::conj(b) * x[i - 1] : 0.0);
    }
    return y;
  }
};

template <class T>
std::vector<HostType<T>> random_vector(Index n, double scale = 1) {
  std::mt19937 random(n);
  std::normal_distribution<double> normal(0, scale);
  std::vector<HostType<T>> values(n);
  for (auto& value : values) {
    if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<T>(normal(random));
    } else {
      value = HostType<T>(std::complex<double>{normal(random), normal(random)});
    }
  }
  return values;
}

template <class T>
double true_residual(const Tridiagonal<T>& a, const Buffer<T>& x, const std::vector<HostType<T>>& b) {
  return relative_error(a(reference::to_vector(download(x))), b);
}

}  // namespace

TEMPLATE_TEST_CASE("CG takes the steps of the textbook", "", float, double, Complex<float>, Complex<double>) {
  const auto device = GENERATE(all_devices());
  const Index steps = GENERATE(1, 2, 9);
  const bool capturable = GENERATE(false, true);
  Tridiagonal<TestType> a{4099, 2.3};
  if constexpr (!std::is_floating_point_v<TestType>) a.beside = {0.6, 0.8};
  const auto b = random_vector<TestType>(a.n);
  auto x = zeros<TestType>(device, a.n);
  const auto report = solvers::cg(device, a.on(device, capturable), upload(device, b), x,
                                  {.tolerance = 0, .max_iterations = steps});
  CHECK(report.status == Status::iteration_limit);
  CHECK(report.iterations == steps);
  CHECK(report.residual == Approx(true_residual(a, x, b)).epsilon(1e-3));
  CHECK(relative_error(download(x),
                       reference::conjugate_gradient(a, reference::to_vector(b), static_cast<int>(steps))) <=
        50 * std::numeric_limits<RealOf<TestType>>::epsilon());
}

TEST_CASE("CG converges at any size and scale of b") {
  const auto device = GENERATE(all_devices());
  const Index n = GENERATE(1, 2, 257, 5000);
  const double size = GENERATE(1.0, 1e-170, 1e170);
  const Tridiagonal<double> a{n, 2.2};
  const auto b = random_vector<double>(n, size);
  auto x = zeros<double>(device, n);
  const auto report = solvers::cg(device, a.on(device), upload(device, b), x);
  CHECK(report.converged());
  CHECK(report.iterations <= std::min<Index>(n, 50));
  CHECK(true_residual(a, x, b) <= 1e-8);
}

TEST_CASE("CG takes no step from the answer, or for b = 0") {
  const auto device = GENERATE(all_devices());
  const auto a = Tridiagonal<double>{100, 3}.on(device);
  auto x = upload(device, random_vector<double>(100));
  Buffer<double> b(device, 100);
  a.apply(x, b);
  const auto from_answer = solvers::cg(device, a, b, x);
  CHECK(from_answer.converged());
  CHECK(from_answer.iterations == 0);

  set_zero(device, b);
  const auto for_zero = solvers::cg(device, a, b, x);
  CHECK(for_zero.converged());
  CHECK(for_zero.iterations == 0);
  CHECK(norm(device, x) == 0);
}

TEST_CASE("CG says why it failed") {
  const auto device = GENERATE(all_devices());
  constexpr Index n = 200;
  auto b = random_vector<float>(n);
  auto x = zeros<float>(device, n);
  const auto solve = [&](double diagonal, double tolerance) {
    return solvers::cg(device, Tridiagonal<float>{n, diagonal}.on(device), upload(device, b), x,
                       {.tolerance = tolerance});
  };
  SECTION("an indefinite operator") {
    CHECK(solve(0.5, 1e-5).status == Status::indefinite);
    CHECK(std::isfinite(norm(device, x)));
  }
  SECTION("a tolerance that the recurrence meets and the true residual cannot") {
    const auto report = solve(2, 1e-6);
    CHECK(report.status == Status::stagnated);
    CHECK(report.residual > 1e-6);
    CHECK(report.residual < 1e-2);
  }
  SECTION("NaN in b") {
    b[7] = NAN;
    CHECK(solve(3, 1e-5).status == Status::not_finite);
  }
  SECTION("NaN from the operator") { CHECK(solve(NAN, 1e-5).status == Status::not_finite); }
}

TEST_CASE("CG's callback sees every iteration and can stop it") {
  const auto device = GENERATE(all_devices());
  const Tridiagonal<double> a{300, 2.5};
  auto x = zeros<double>(device, a.n);
  std::vector<solvers::Progress> seen;
  const auto report = solvers::cg(device, a.on(device), upload(device, random_vector<double>(a.n, 1e5)), x,
                                  {.on_iteration = [&](const solvers::Progress& progress) {
                                    seen.push_back(progress);
                                    return progress.iteration < 4;
                                  }});
  REQUIRE(seen.size() == 4);
  CHECK(seen.back().residual == Approx(report.residual));
  std::ostringstream text;
  text << report;
  CHECK_THAT(text.str(), ContainsSubstring("stopped after 4 iterations"));
}

TEST_CASE("CG's callback can be called at intervals, and stops the solve where it is") {
  const auto device = GENERATE(all_devices());
  const bool history = GENERATE(false, true);
  const Tridiagonal<double> a{300, 2.01};
  const auto b = upload(device, random_vector<double>(a.n));
  auto limited = zeros<double>(device, a.n);
  const auto expected =
      solvers::cg(device, a.on(device), b, limited, {.max_iterations = 21, .history = true});

  auto x = zeros<double>(device, a.n);
  std::vector<Index> seen;
  const auto note = [&](const solvers::Progress& progress) {
    seen.push_back(progress.iteration);
    CHECK(progress.residual == expected.history.at(progress.iteration));
    return progress.iteration < 15;
  };
  const auto report = solvers::cg(device, a.on(device), b, x,
                                  {.on_iteration = note, .history = history, .callback_interval = 7});
  CHECK(seen == std::vector<Index>{7, 14, 21});
  CHECK(report.status == Status::stopped);
  CHECK(report.iterations == 21);
  CHECK(report.history == (history ? expected.history : std::vector<double>{}));
  CHECK(download(x) == download(limited));
  CHECK_THROWS_WITH(solvers::cg(device, a.on(device), b, x, {.callback_interval = 0}),
                    ContainsSubstring("callback_interval is 0"));
}

TEST_CASE("CG's history is what its callback sees, also beyond the device's log", "[large]") {
  const auto device = GENERATE(fast_devices());
  const Tridiagonal<double> a{5000, 2};
  const auto b = upload(device, random_vector<double>(a.n));
  std::vector<double> seen{1};
  const auto solve = [&](const solvers::CgOptions& options) {
    auto x = zeros<double>(device, a.n);
    return solvers::cg(device, a.on(device), b, x, options);
  };
  const auto watched = solve({.max_iterations = 4200, .on_iteration = [&](const solvers::Progress& progress) {
                                seen.push_back(progress.residual);
                                return true;
                              }});
  const auto recorded = solve({.max_iterations = 4200, .history = true});
  const auto seldom = solve({.on_iteration = [](const solvers::Progress&) { return false; },
                             .history = true,
                             .callback_interval = 4200});
  CHECK(seldom.iterations == 4200);
  CHECK((seldom.history == seen));
  CHECK(watched.history.empty());
  CHECK(recorded.history.size() == 4201);
  CHECK((recorded.history == seen));
  CHECK(recorded.residual == watched.residual);
  CHECK(recorded.history.back() == Approx(recorded.residual).epsilon(1e-3));
}

TEST_CASE("preconditioned CG takes the steps of the textbook, and sees an indefinite preconditioner") {
  const auto device = GENERATE(all_devices());
  const bool capturable = GENERATE(false, true);
  const Tridiagonal<Complex<double>> a{999, 2.1, {0.6, 0.8}};
  const auto b = random_vector<Complex<double>>(a.n);
  auto x = zeros<Complex<double>>(device, a.n);
  const auto solve = [&](const Tridiagonal<Complex<double>>& m) {
    return solvers::cg(device, a.on(device), m.on(device, capturable), upload(device, b), x,
                       {.tolerance = 0, .max_iterations = 6});
  };
  const Tridiagonal<Complex<double>> m{a.n, 3, -a.beside};
  CHECK(solve(m).iterations == 6);
  CHECK(relative_error(download(x), reference::conjugate_gradient(a, m, reference::to_vector(b), 6)) <=
        1e-13);
  CHECK(solve({a.n, -3}).status == Status::indefinite);
  CHECK(solve({a.n, NAN}).status == Status::not_finite);
  CHECK(std::isfinite(norm(device, x)));
  CHECK_THROWS_WITH(solve({5, 3}), ContainsSubstring("preconditioner is 5 by 5"));
}

TEST_CASE("a plan serves any b and x, also after a failure or an exception") {
  const auto device = GENERATE(all_devices());
  const Tridiagonal<double> a{400, 2.4};
  const auto on_device = a.on(device);
  solvers::CgPlan plan(on_device);
  const auto b = upload(device, random_vector<double>(a.n, 1e9));
  auto spoilt = upload(device, std::vector<double>(a.n, NAN));
  CHECK(plan.solve(b, spoilt).status == Status::not_finite);
  set_zero(device, spoilt);
  const auto interrupt = [](const solvers::Progress&) -> bool { throw std::runtime_error("interrupted"); };
  CHECK_THROWS_WITH(plan.solve(b, spoilt, {.on_iteration = interrupt}), "interrupted");

  auto alone = zeros<double>(device, a.n);
  auto first = zeros<double>(device, a.n);
  auto second = zeros<double>(device, a.n);
  CHECK(solvers::cg(device, on_device, b, alone).converged());
  CHECK(plan.solve(b, first).converged());
  CHECK(plan.solve(b, second).converged());
  CHECK(download(first) == download(alone));
  CHECK(download(second) == download(alone));
}

TEST_CASE("CG gives the same bits on every run, as a graph or not") {
  const auto device = GENERATE(all_devices());
  const Tridiagonal<float> a{30'000, 2.1};
  const auto b = upload(device, random_vector<float>(a.n));
  const auto solve = [&](bool capturable) {
    auto x = zeros<float>(device, a.n);
    CHECK(solvers::cg(device, a.on(device, capturable), b, x).converged());
    return download(x);
  };
  const auto first = solve(true);
  CHECK((solve(true) == first));
  CHECK((solve(false) == first));
}

TEST_CASE("CG runs on the legacy stream, which no graph can record") {
  if (!gpu()) return;
  const Device device = Device::cuda(0, {.stream = CudaStream{nullptr}});
  const Tridiagonal<double> a{1000, 2.5};
  const auto b = random_vector<double>(a.n);
  auto x = zeros<double>(device, a.n);
  CHECK(solvers::cg(device, a.on(device), upload(device, b), x).converged());
  CHECK(true_residual(a, x, b) <= 1e-8);
}

TEST_CASE("CG refuses arguments that do not fit") {
  const Device device = Device::cpu();
  const auto a = Tridiagonal<double>{10, 3}.on(device);
  const auto b = zeros<double>(device, 10);
  auto x = zeros<double>(device, 10);
  auto short_x = zeros<double>(device, 9);
  CHECK_THROWS_WITH(solvers::cg(device, a, b, short_x), ContainsSubstring("x has 9 elements where 10"));
  CHECK_THROWS_WITH(solvers::cg(device, a, x, x), ContainsSubstring("overlap"));
  CHECK_THROWS_WITH(solvers::cg(Device::cpu(), a, b, x), ContainsSubstring("another Device"));
  CHECK_THROWS_AS(solvers::cg(device, a, b, x, {.tolerance = NAN}), InvalidArgument);
  CHECK_THROWS_AS(solvers::cg(device, a, b, x, {.max_iterations = -1}), InvalidArgument);
  const FunctionOperator<double> tall(device, 11, 10, [](const Device&, Span<const double>, Span<double>) {});
  CHECK_THROWS_WITH(solvers::cg(device, tall, b, x), ContainsSubstring("11 by 10"));
}

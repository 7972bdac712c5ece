#include "gridkeel/solvers/gradient_check.hpp"

#include <numbers>
#include <sstream>

#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/solvers/test_functions.hpp"
#include "solvers/objectives.hpp"
#include "support/devices.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;
using solvers::check_gradient;
using solvers::test_function;

namespace {

template <class T>
Objective<T> with_entry_scaled(const Objective<T>& objective, Index entry, T factor) {
  return [=](const Device& device, Span<const T> x, Span<T> g) {
    const double value = objective(device, x, g);
    scale(device, factor, g.subspan(entry, 1));
    return value;
  };
}

}  // namespace

TEST_CASE("the test functions have their textbook values") {
  const auto device = GENERATE(all_devices());
  const auto value = [&](std::string_view name, const Reals& x) {
    Buffer<double> g(device, std::ssize(x));
    return test_function<double>(device, name, g.size()).objective(device, upload(device, x), g);
  };
  CHECK(value("rosenbrock", {-1.2, 1, 1, 1}) == Approx(24.2));
  CHECK(value("powell", {3, -1, 0, 1}) == Approx(215));
  CHECK(value("sphere", {1, 2, 3}) == 14);
  CHECK(value("rastrigin", {0.5, 1}) == Approx(21.25));
  CHECK(value("ackley", {0.5, -0.5}) == Approx(20 + std::numbers::e - 20 * std::exp(-0.1) - std::exp(-1)));
  CHECK(value("griewank", {1, 2}) == Approx(1 + 5 / 4000.0 - std::cos(1) * std::cos(std::numbers::sqrt2)));
  for (const auto name : solvers::test_function_names())
    CHECK(value(name, Reals(4, name == "rosenbrock" ? 1 : 0)) == 0);
  CHECK_THROWS_WITH(value("rosenbrok", {1, 1}), ContainsSubstring("'rosenbrok': choose from ackley"));
  CHECK_THROWS_WITH(value("powell", Reals(6)), ContainsSubstring("multiple of 4, not 6"));
  CHECK_THROWS_WITH(value("sphere", {}), ContainsSubstring("not 0"));
}

TEMPLATE_TEST_CASE("the test functions pass the gradient check, and fail with one entry off", "", float,
                   double) {
  const auto device = GENERATE(all_devices());
  for (const auto name : solvers::test_function_names()) {
    CAPTURE(device, name);
    const auto function = test_function<TestType>(device, name, 8);
    const auto x = upload(device, as<TestType>(uniform_reals(8, -1.5, 1.5, 1)));
    CHECK(check_gradient(device, function.objective, function.start).passed);
    CHECK(check_gradient(device, function.objective, x).passed);
    const auto wrong = check_gradient(
        device, with_entry_scaled<TestType>(function.objective, 5, sizeof(TestType) == 4 ? 1.5 : 1.001), x);
    CHECK(!wrong.passed);
    CHECK(wrong.variable == 5);
  }
}

TEST_CASE("the gradient check finds one wrong entry in two million", "[large]") {
  const auto device = GENERATE(fast_devices());
  const auto function = test_function<double>(device, "rosenbrock", 2'000'000);
  CHECK(check_gradient(device, function.objective, function.start).passed);
  const auto check =
      check_gradient(device, with_entry_scaled(function.objective, 1'234'567, 1.1), function.start);
  CHECK(!check.passed);
  CHECK(check.variable == 1'234'567);
  CHECK(check.analytic == Approx(-88 * 1.1));
  CHECK(check.numeric == Approx(-88).epsilon(1e-3));
  CHECK(check.evaluations < 400);
  std::ostringstream text;
  text << check;
  CHECK_THAT(text.str(), ContainsSubstring("entry 1234567 is -96.8"));
}

TEST_CASE("the gradient check stays within the bounds") {
  const auto device = GENERATE(all_devices());
  const Reals lower{0, 0, 1, -inf, 2};
  const Reals upper{1, 1, 1, 0.5, 2 + 1e-7};
  const auto x = upload(device, Reals{0, 1, 1, 9, 2});
  const auto lowers = upload(device, lower);
  const auto uppers = upload(device, upper);
  Index trespasses = 0;
  const auto objective = on_host(fenced(springs(5, 1), lower, upper, trespasses));
  CHECK(check_gradient(device, objective, x, {lowers, uppers}).passed);
  for (const Index entry : {0, 1, 3, 4}) {
    CHECK(check_gradient(device, with_entry_scaled(objective, entry, 1.01), x, {lowers, uppers}).variable ==
          entry);
  }
  CHECK(trespasses == 0);
}

TEST_CASE("the gradient check copes with a minimum, a tiny variable, and NaN") {
  const auto device = GENERATE(all_devices());
  const auto barrier = on_host(log_barrier);
  const auto tiny = upload(device, Reals{1e-7, 2e-7, 3e-7, 1});
  CHECK(check_gradient(device, barrier, tiny).passed);
  CHECK(check_gradient(device, with_entry_scaled(barrier, 1, 1.01), tiny).variable == 1);
  CHECK(check_gradient(device, with_entry_scaled(barrier, 2, not_a_number), tiny).variable == 2);
  CHECK(check_gradient(device, on_host(sum_of_squares), zeros<double>(device, 3)).passed);
  CHECK(check_gradient(device, on_host(sum_of_squares), zeros<double>(device, 0)).passed);
  const auto outside = check_gradient(device, barrier, upload(device, Reals{-1}));
  CHECK(!outside.passed);
  CHECK(std::isnan(outside.error));
  CHECK_THROWS_WITH((void)check_gradient(device, barrier, tiny, {}, {.groups = 0}),
                    ContainsSubstring("groups is 0"));
}

#include <cmath>
#include <numbers>

#include "evaluate.hpp"
#include "gridkeel/solvers/lbfgs.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;

namespace {

/// An expression in u, a place, and its value and derivative there.
struct Case {
  std::string expression;
  double u, value, slope;
};

std::vector<Case> functions() {
  constexpr double u = 0.375;
  const double bell = 2 / std::sqrt(std::numbers::pi) * std::exp(-u * u);
  return {{"sqrt(u)", u, std::sqrt(u), 0.5 / std::sqrt(u)},
          {"cbrt(u)", -8, -2, 1.0 / 12},
          {"std::exp(u)", u, std::exp(u), std::exp(u)},
          {"expm1(u)", u, std::expm1(u), std::exp(u)},
          {"log(u)", u, std::log(u), 1 / u},
          {"log1p(u)", u, std::log1p(u), 1 / (1 + u)},
          {"log2(u)", u, std::log2(u), std::numbers::log2e / u},
          {"log10(u)", u, std::log10(u), std::numbers::log10e / u},
          {"sin(u)", u, std::sin(u), std::cos(u)},
          {"cos(u)", u, std::cos(u), -std::sin(u)},
          {"tan(u)", u, std::tan(u), std::pow(std::cos(u), -2)},
          {"asin(u)", u, std::asin(u), 1 / std::sqrt(1 - u * u)},
          {"acos(u)", u, std::acos(u), -1 / std::sqrt(1 - u * u)},
          {"atan(u)", u, std::atan(u), 1 / (1 + u * u)},
          {"sinh(u)", u, std::sinh(u), std::cosh(u)},
          {"cosh(u)", u, std::cosh(u), std::sinh(u)},
          {"tanh(u)", u, std::tanh(u), 1 - std::pow(std::tanh(u), 2)},
          {"asinh(u)", u, std::asinh(u), 1 / std::sqrt(u * u + 1)},
          {"acosh(u)", 2, std::acosh(2), 1 / std::sqrt(3)},
          {"atanh(u)", u, std::atanh(u), 1 / (1 - u * u)},
          {"erf(u)", u, std::erf(u), bell},
          {"erfc(u)", u, std::erfc(u), -bell},
          {"abs(u) + abs(-2)", -u, u + 2, -1},
          {"fabs(u)", u, u, 1},
          {"floor(u)", -u, -1, 0},
          {"ceil(u)", u, 1, 0},
          {"round(u)", 2.5, 3, 0},
          {"pow(u, 3)", -2, -8, 12},
          {"pow(u, -2)", -2, 0.25, 0.25},
          {"pow(u, 2.0)", -2, 4, -4},
          {"pow(u, 2.5)", 4, 32, 20},
          {"pow(2, u)", 3, 8, 8 * std::log(2)},
          {"pow(u, u)", 2, 4, 4 * (std::log(2) + 1)},
          {"hypot(u, 4)", 3, 5, 0.6},
          {"hypot(u, u + 1)", 3, 5, 1.4},
          {"atan2(u, -2.0f)", 1, std::atan2(1, -2), -0.4},
          {"atan2(2, u)", 1, std::atan2(2, 1), -0.4},
          {"min(u, 0) + 2 * min(1.5, u)", 1, 2, 2},
          {"max(u * u, u) + max(0, u)", -2, 4, -4},
          {"pi * u", 2, 2 * std::numbers::pi, std::numbers::pi}};
}

std::vector<Case> arithmetic() {
  return {{"(1 + u) * (u - 0.5) / (4.0f - u)", 2, 2.25, 3.375},
          {"2 / u - u / 4 + (+u) * x.size() / x.size() + -u * 2", 2, -1.5, -1.75},
          {"[&] { T s = 1; s += u; s *= u; s -= 2; s /= u; s *= 3; return s; }()", 2, 6, 4.5},
          {"u > 1 && 3 >= u && u <= u && u < 2.5 && u == 2 && u != 0 ? u * u : 0", 2, 4, 4},
          {"u < 0 || u >= infinity ? u : T(7)", 2, 7, 0},
          {"isfinite(u) && !isnan(u) && isnan(log(-u)) && !isfinite(u * infinity) ? u : -u", 2, 2, 1},
          // Each has a finite slope, though a factor in the chain rule has none.
          {"u + sqrt(0 * u)", 2, 2, 1},
          {"u + pow(0.0, u)", 2, 2, 1},
          {"u + pow(u, 0) + pow(u, 0.0) + pow(u, 2)", 0, 2, 1},
          {"u + 1 / (1 + exp(1000 * u))", 2, 2, 1},
          {"u + abs(u) + hypot(u, u)", 0, 0, 1}};
}

/// A file whose term i is case i at x[i].
std::string file_of(const std::vector<Case>& cases) {
  std::string text =
      "#include <cmath>\n"
      "Index term_count(Index unknowns, Data) { return unknowns; }\n"
      "template <class T> T term(Index i, Point<T> x, Data) {\n"
      "  const T u = x[i];\n";
  for (std::size_t i = 0; i < cases.size(); ++i) {
    text += "  if (i == " + std::to_string(i) + ") return " + cases[i].expression + ";\n";
  }
  return text + "  return 0;\n}\n";
}

}  // namespace

TEMPLATE_TEST_CASE("every function and operator has its value and its derivative", "", float, double) {
  const auto device = GENERATE(fast_devices());
  const bool automatic = GENERATE(true, false);
  std::vector<Case> cases = functions();
  for (const Case& more : arithmetic()) cases.push_back(more);
  std::vector<double> x;
  double sum = 0;
  for (const Case& each : cases) {
    x.push_back(each.u);
    sum += each.value;
  }
  // Passing the terms off as the gradient shows each one's value, in plain numbers.
  const std::string terms_as_gradient =
      "template <class T> T gradient(Index j, Point<T> x, Data data) { return term(j, x, data); }";
  const auto objective =
      compile<TestType>(device, file_of(cases) + (automatic ? "" : terms_as_gradient), std::ssize(x));

  const double tolerance = sizeof(TestType) == sizeof(double) ? 1e-14 : 2e-6;
  const Evaluation found = evaluate(device, objective, x);
  CAPTURE(device, automatic);
  CHECK(found.value == Approx(sum).epsilon(tolerance));
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CAPTURE(cases[i].expression);
    CHECK(found.gradient[i] == Approx(automatic ? cases[i].slope : cases[i].value).epsilon(tolerance));
  }
}

TEST_CASE("a cost is differentiated for any number of unknowns up to the limit") {
  const auto device = GENERATE(all_devices());
  const Index n = GENERATE(as<Index>(), 1, 8, 9, jit::max_automatic_unknowns);
  const auto objective = compile<double>(device, R"(
      constexpr double weights[] = {1, 2, 3};
      template <class T> T square(T u) { return u * u; }
      template <class T> T cost(Point<T> x, Data) {
        T sum = 0;
        for (int j = 0; j < x.size(); ++j) sum += weights[j % 3] * x[j];
        return square(sum);
      })",
                                         n);
  std::vector<double> x(n);
  double sum = 0;
  for (Index j = 0; j < n; ++j) sum += (j % 3 + 1) * (x[j] = j + 1);
  Evaluation expected{sum * sum, {}};
  for (Index j = 0; j < n; ++j) expected.gradient.push_back(2 * sum * (j % 3 + 1));
  CAPTURE(device, n);
  CHECK(evaluate(device, objective, x) == expected);
}

TEST_CASE("x - log x from a file, with x >= 0, goes from 10 to 1") {
  const auto device = GENERATE(all_devices());
  const auto objective =
      compile<double>(device, "template <class T> T cost(Point<T> x, Data) { return x[0] - log(x[0]); }", 1);
  CHECK(std::isnan(evaluate(device, objective, {-1}).value));
  auto x = upload(device, std::vector{10.0});
  CHECK(solvers::lbfgs_b(device, objective, x, {.lower = 0.0}).converged());
  CHECK(download(x)[0] == Approx(1).epsilon(2e-6));
}

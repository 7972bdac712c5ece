#include <cmath>

#include "evaluate.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;

namespace {

const std::string line_fit = R"(
    Index term_count(Index, Data data) { return data.rows(); }
    template <class T> T term(Index i, Point<T> x, Data data) {
      return pow(x[0] + x[1] * data(i, 0) - data[i * data.columns() + 1], 2);
    })";

/// Small whole numbers, whose sums are exact in double and not in float.
jit::Data line_data(Index rows) {
  std::vector<double> values;
  for (Index i = 0; i < rows; ++i)
    values.insert(values.end(), {static_cast<double>(i % 7), static_cast<double>(i % 101)});
  return {std::move(values), 2};
}

}  // namespace

TEST_CASE("every term is counted once, and floats are summed in double") {
  const auto device = GENERATE(all_devices());
  const Index rows = GENERATE(as<Index>(), 1, 257, 1024 * 256 + 1);
  const jit::Data data = line_data(rows);
  Evaluation expected{0, {0, 0}};
  for (Index i = 0; i < rows; ++i) {
    const double residual = 3 + 2 * data.values[2 * i] - data.values[2 * i + 1];
    expected.value += residual * residual;
    expected.gradient[0] += 2 * residual;
    expected.gradient[1] += 2 * residual * data.values[2 * i];
  }
  for (double& slope : expected.gradient) slope = static_cast<float>(slope);
  CAPTURE(device, rows);
  CHECK(evaluate(device, compile<float>(device, line_fit, 2, data), {3, 2}) == expected);
}

TEST_CASE("many terms of many unknowns give each unknown its slope") {
  const auto device = GENERATE(all_devices());
  constexpr Index n = 19;
  constexpr Index terms = 5000;
  const auto objective = compile<double>(device, R"(
      Index term_count(Index, Data data) { return static_cast<Index>(data[0]); }
      template <class T> T term(Index i, Point<T> x, Data) { return i * x[i % x.size()]; })",
                                         n, {std::vector<double>{terms}});
  Evaluation expected{terms * (terms - 1), std::vector<double>(n)};
  for (Index i = 0; i < terms; ++i) expected.gradient[i % n] += i;
  CHECK(evaluate(device, objective, std::vector<double>(n, 2)) == expected);
}

TEST_CASE("a sum of no terms is refused, and a slope that the chain rule cannot tell is NaN") {
  const auto device = GENERATE(fast_devices());
  CHECK_THROWS_WITH(compile<double>(device, line_fit, 2), ContainsSubstring("it was given no data"));
  const auto objective =
      compile<double>(device, "template <class T> T cost(Point<T> x, Data) { return cos(sqrt(x[0])); }", 1);
  CHECK(std::isnan(evaluate(device, objective, std::vector<double>{0}).gradient[0]));
}

TEST_CASE("a sum has the same bits on every run, and on any number of threads") {
  const auto device = GENERATE(fast_devices());
  const auto objective = compile<double>(device, line_fit, 2, line_data(100'003));
  const std::vector<double> x{std::sqrt(2), std::sqrt(3)};
  const Evaluation first = evaluate(device, objective, x);
  for (int run = 0; run < 3; ++run) CHECK(evaluate(device, objective, x) == first);
  if (device.backend() != Backend::cpu) return;
  for (const int threads : {1, 5}) CHECK(evaluate(Device::cpu({.threads = threads}), objective, x) == first);
}

TEST_CASE("a million unknowns take the file's own gradient") {
  const auto device = GENERATE(fast_devices());
  const std::string value = GENERATE(as<std::string>(), R"(
      Index term_count(Index unknowns, Data) { return unknowns - 1; }
      template <class T> T term(Index i, Point<T> x, Data) { return x[i] * x[i + 1]; })",
                                     R"(
      template <class T> T cost(Point<T> x, Data) {
        T sum = 0;
        for (Index i = 0; i + 1 < x.size(); ++i) sum += x[i] * x[i + 1];
        return sum;
      })");
  const std::string gradient = R"(
      template <class T> T gradient(Index j, Point<T> x, Data) {
        return (j > 0 ? x[j - 1] : 0) + (j + 1 < x.size() ? x[j + 1] : 0);
      })";
  constexpr Index n = 1'000'003;
  std::vector<double> x(n);
  for (Index j = 0; j < n; ++j) x[j] = j % 11 + 1;
  Evaluation expected{0, std::vector<double>(n)};
  for (Index i = 0; i + 1 < n; ++i) {
    expected.value += x[i] * x[i + 1];
    expected.gradient[i] += x[i + 1];
    expected.gradient[i + 1] += x[i];
  }
  CHECK(evaluate(device, compile<double>(device, value + gradient, n), x) == expected);
}

TEST_CASE("objectives keep apart, and outlive their source and their data") {
  const auto device = GENERATE(all_devices());
  const auto scaled = [&](const std::string& factor, double datum) {
    return compile<double>(
        device,
        "template <class T> T cost(Point<T> x, Data data) { return data[0] * x[0] * " + factor + "; }", 1,
        {std::vector{datum}});
  };
  auto first = scaled("2", 5);
  const auto second = scaled("3", 7);
  CHECK(evaluate(device, first, {1}).value == 10);
  first = nullptr;
  CHECK(evaluate(device, second, {1}).value == 21);
}

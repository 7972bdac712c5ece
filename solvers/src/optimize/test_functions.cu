#include <algorithm>
#include <array>
#include <memory>
#include <numbers>
#include <string>

#include "gridkeel/core/error.hpp"
#include "gridkeel/solvers/test_functions.hpp"
#include "optimize/totals.cuh"

namespace gridkeel::solvers {
namespace {

constexpr double pi = std::numbers::pi;

GK_HD inline double square(double x) { return x * x; }

// A separable function is a kernel that writes the gradient of one term and returns that term.

template <class T>
struct Sphere {
  static constexpr int width = 1;
  Span<const T> x;
  Span<T> g;

  GK_HD double operator()(Index i) const {
    const T a = x[i];
    g[i] = 2 * a;
    return square(a);
  }
};

/// 100 (b - a^2)^2 + (1 - a)^2 for each pair.
template <class T>
struct Rosenbrock {
  static constexpr int width = 2;
  Span<const T> x;
  Span<T> g;

  GK_HD double operator()(Index term) const {
    const double a = x[2 * term];
    const double valley = x[2 * term + 1] - a * a;
    g[2 * term] = static_cast<T>(-400 * a * valley - 2 * (1 - a));
    g[2 * term + 1] = static_cast<T>(200 * valley);
    return 100 * square(valley) + square(1 - a);
  }
};

/// (a + 10 b)^2 + 5 (c - d)^2 + (b - 2 c)^4 + 10 (a - d)^4 for each four.
template <class T>
struct Powell {
  static constexpr int width = 4;
  Span<const T> x;
  Span<T> g;

  GK_HD double operator()(Index term) const {
    const Index i = 4 * term;
    const double a = x[i];
    const double b = x[i + 1];
    const double c = x[i + 2];
    const double d = x[i + 3];
    const double first = a + 10 * b;
    const double second = c - d;
    const double third = b - 2 * c;
    const double fourth = a - d;
    g[i] = static_cast<T>(2 * first + 40 * fourth * square(fourth));
    g[i + 1] = static_cast<T>(20 * first + 4 * third * square(third));
    g[i + 2] = static_cast<T>(10 * second - 8 * third * square(third));
    g[i + 3] = static_cast<T>(-10 * second - 40 * fourth * square(fourth));
    return square(first) + 5 * square(second) + square(square(third)) + 10 * square(square(fourth));
  }
};

/// x^2 + 10 (1 - cos 2 pi x), with the bracket as 2 sin^2 pi x to keep its digits near 0.
template <class T>
struct Rastrigin {
  static constexpr int width = 1;
  Span<const T> x;
  Span<T> g;

  GK_HD double operator()(Index i) const {
    const double a = x[i];
    g[i] = static_cast<T>(2 * a + 20 * pi * std::sin(2 * pi * a));
    return square(a) + 20 * square(std::sin(pi * a));
  }
};

template <class T, class Terms>
double separable(Totals& totals, Span<const T> x, Span<T> g) {
  return totals.reduce(x.size() / Terms::width, 0.0, Plus{}, Terms{x, g});
}

/// The sum of x^2, and a second total.
struct Coupling {
  double squares, waves;
};

template <class T>
struct AckleyTerms {
  Span<const T> x;

  GK_HD Coupling operator()(Index i) const { return {square(x[i]), 2 * square(std::sin(pi * x[i]))}; }
};

struct AddBoth {
  GK_HD Coupling operator()(const Coupling& a, const Coupling& b) const {
    return {a.squares + b.squares, a.waves + b.waves};
  }
};

template <class T>
struct AckleyGradient {
  Span<const T> x;
  Span<T> g;
  double cone, ripple;

  GK_HD void operator()(Index i) const {
    g[i] = static_cast<T>(cone * x[i] + ripple * std::sin(2 * pi * x[i]));
  }
};

/// 20 (1 - exp(-r / 5)) + e (1 - exp(-w)), with r^2 the mean of x^2 and w that of 1 - cos 2 pi x. At the tip
/// of its cone the gradient is taken as 0.
template <class T>
double ackley(Totals& totals, Span<const T> x, Span<T> g) {
  const auto n = static_cast<double>(x.size());
  const Coupling sums = totals.reduce(x.size(), Coupling{0, 0}, AddBoth{}, AckleyTerms<T>{x});
  const double r = std::sqrt(sums.squares / n);
  const double w = sums.waves / n;
  for_each(totals.device(), x.size(),
           AckleyGradient<T>{x, g, r > 0 ? 4 * std::exp(-r / 5) / (n * r) : 0, 2 * pi * std::exp(1 - w) / n});
  return -20 * std::expm1(-r / 5) - std::numbers::e * std::expm1(-w);
}

GK_HD inline double griewank_frequency(Index i) { return 1 / std::sqrt(static_cast<double>(i + 1)); }

template <class T>
struct GriewankTerms {
  Span<const T> x;

  GK_HD Coupling operator()(Index i) const { return {square(x[i]), std::cos(x[i] * griewank_frequency(i))}; }
};

struct AddAndMultiply {
  GK_HD Coupling operator()(const Coupling& a, const Coupling& b) const {
    return {a.squares + b.squares, a.waves * b.waves};
  }
};

/// No double has a cosine of exactly 0, so the tangent takes one factor out of the product.
template <class T>
struct GriewankGradient {
  Span<const T> x;
  Span<T> g;
  double product;

  GK_HD void operator()(Index i) const {
    const double frequency = griewank_frequency(i);
    g[i] = static_cast<T>(x[i] / 2000.0 + product * frequency * std::tan(x[i] * frequency));
  }
};

/// 1 + the sum of x^2 / 4000 - the product of cos(x_i / sqrt i).
template <class T>
double griewank(Totals& totals, Span<const T> x, Span<T> g) {
  const Coupling sums = totals.reduce(x.size(), Coupling{0, 1}, AddAndMultiply{}, GriewankTerms<T>{x});
  for_each(totals.device(), x.size(), GriewankGradient<T>{x, g, sums.waves});
  return sums.squares / 4000 + (1 - sums.waves);
}

/// The first `width` entries repeat.
struct Pattern {
  int width;
  double entry[4];
};

template <class T>
struct Repeat {
  Pattern pattern;
  Span<T> x;

  GK_HD void operator()(Index i) const { x[i] = static_cast<T>(pattern.entry[i % pattern.width]); }
};

template <class T>
struct Definition {
  std::string_view name;
  double (*evaluate)(Totals&, Span<const T>, Span<T>);
  Pattern start;
  double lower, upper;
};

template <class T>
std::array<Definition<T>, 6> definitions() {
  return {{{"ackley", ackley<T>, {1, {0.4}}, -32.768, 32.768},
           {"griewank", griewank<T>, {1, {100}}, -600, 600},
           {"powell", separable<T, Powell<T>>, {4, {3, -1, 0, 1}}, -4, 5},
           {"rastrigin", separable<T, Rastrigin<T>>, {1, {0.4}}, -5.12, 5.12},
           {"rosenbrock", separable<T, Rosenbrock<T>>, {2, {-1.2, 1}}, -5, 10},
           {"sphere", separable<T, Sphere<T>>, {1, {3}}, -5.12, 5.12}}};
}

template <class T>
Definition<T> definition_of(std::string_view name) {
  std::string known;
  for (const Definition<T>& definition : definitions<T>()) {
    if (definition.name == name) return definition;
    known.append(known.empty() ? "" : ", ").append(definition.name);
  }
  throw InvalidArgument("there is no test function '" + std::string(name) + "': choose from " + known);
}

}  // namespace

std::vector<std::string_view> test_function_names() {
  std::vector<std::string_view> names;
  for (const auto& definition : definitions<double>()) names.push_back(definition.name);
  return names;
}

template <class T>
TestFunction<T> test_function(const Device& device, std::string_view name, Index unknowns) {
  const Definition<T> definition = definition_of<T>(name);
  const int width = definition.start.width;
  if (unknowns < 1 || unknowns % width != 0) {
    throw InvalidArgument(std::string(name) + " needs a positive number of unknowns" +
                          (width > 1 ? " that is a multiple of " + std::to_string(width) : "") + ", not " +
                          std::to_string(unknowns));
  }
  Buffer<T> start(device, unknowns);
  for_each(device, unknowns, Repeat<T>{definition.start, start});
  const auto totals = std::make_shared<Totals>(device);
  const auto objective = [=](const Device& on, Span<const T> x, Span<T> gradient) {
    if (on != totals->device())
      throw InvalidArgument(std::string(definition.name) + " was made for another device than " + on.name());
    detail::check_span(on, x, unknowns, "the test function's x");
    detail::check_span(on, gradient, unknowns, "the test function's gradient");
    return definition.evaluate(*totals, x, gradient);
  };
  return {objective, std::move(start), {static_cast<T>(definition.lower), static_cast<T>(definition.upper)}};
}

template TestFunction<float> test_function(const Device&, std::string_view, Index);
template TestFunction<double> test_function(const Device&, std::string_view, Index);

}  // namespace gridkeel::solvers

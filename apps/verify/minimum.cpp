#include "verify/minimum.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <set>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/error.hpp"
#include "verify/worse.hpp"

namespace gridkeel::apps {
namespace {

using Vector = std::vector<double>;

constexpr double turn = 2 * std::numbers::pi;

/// The sum of term(j) for j = 0, step, 2 step and so on.
template <class Term>
double sum(const Vector& x, std::size_t step, const Term& term) {
  long double total = 0;
  for (std::size_t j = 0; j < x.size(); j += step) total += term(j);
  return static_cast<double>(total);
}

double sphere(const Vector& x) {
  return sum(x, 1, [&](std::size_t j) { return x[j] * x[j]; });
}

double rosenbrock(const Vector& x) {
  return sum(
      x, 2, [&](std::size_t j) { return 100 * std::pow(x[j + 1] - x[j] * x[j], 2) + std::pow(1 - x[j], 2); });
}

double powell(const Vector& x) {
  return sum(x, 4, [&](std::size_t j) {
    return std::pow(x[j] + 10 * x[j + 1], 2) + 5 * std::pow(x[j + 2] - x[j + 3], 2) +
           std::pow(x[j + 1] - 2 * x[j + 2], 4) + 10 * std::pow(x[j] - x[j + 3], 4);
  });
}

double rastrigin(const Vector& x) {
  return sum(x, 1, [&](std::size_t j) { return x[j] * x[j] + 10 * (1 - std::cos(turn * x[j])); });
}

double griewank(const Vector& x) {
  double product = 1;
  for (std::size_t j = 0; j < x.size(); ++j) product *= std::cos(x[j] / std::sqrt(j + 1));
  return sphere(x) / 4000 + (1 - product);
}

double ackley(const Vector& x) {
  const auto n = static_cast<double>(x.size());
  const double waves = sum(x, 1, [&](std::size_t j) { return std::cos(turn * x[j]); });
  return 20 - 20 * std::exp(-0.2 * std::sqrt(sphere(x) / n)) + std::numbers::e - std::exp(waves / n);
}

std::set<Index> sample_of(Index unknowns, std::uint64_t seed) {
  constexpr Index most = 16;
  std::mt19937_64 random(seed);
  std::set<Index> chosen;
  while (std::ssize(chosen) < std::min(unknowns, most))
    chosen.insert(static_cast<Index>(random() % unknowns));
  return chosen;
}

}  // namespace

PlainFunction textbook_function(const std::string& name) {
  if (name == "sphere") return sphere;
  if (name == "rosenbrock") return rosenbrock;
  if (name == "powell") return powell;
  if (name == "rastrigin") return rastrigin;
  if (name == "griewank") return griewank;
  if (name == "ackley") return ackley;
  throw Unavailable("there is no reference for the function " + name);
}

PlainFunction function_on_cpu(const ObjectiveFile& file, Index unknowns) {
  const Device cpu = Device::cpu();
  return [cpu, objective =
                   jit::compile_objective<double>(cpu, file.source, unknowns, file.data)](const Vector& x) {
    Buffer<double> unused(cpu, std::ssize(x));
    return objective(cpu, wrap(cpu, x.data(), std::ssize(x)), unused);
  };
}

double verify_minimum(const PlainFunction& f, Vector x, double best, const Box& box, std::uint64_t seed) {
  const double value = f(x);
  const double scale = std::max(1.0, std::abs(value));
  const double rounding = 1e-13 * scale;
  double error = std::abs(best - value) / scale;
  for (const Index j : sample_of(std::ssize(x), seed)) {
    const double centre = x[j];
    // Where f curves upward, its fall over a step is at most the step times its slope at x.
    const double step = 1e-5 * std::max(1.0, std::abs(centre));
    for (const double probe : {centre - step, centre + step}) {
      x[j] = std::clamp(probe, box.lower[j], box.upper[j]);
      const double fall = value - f(x) - rounding;
      if (fall > 0) error = worse(error, fall / step);
    }
    x[j] = centre;
  }
  return error;
}

double minimum_threshold(double tolerance, bool in_double) {
  return std::max(2 * tolerance, in_double ? 1e-9 : 1e-4);
}

}  // namespace gridkeel::apps

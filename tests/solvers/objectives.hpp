#pragma once

// Objectives that are computed on the host, in double, for a minimiser on any device.

#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "gridkeel/reference/lbfgs.hpp"
#include "gridkeel/solvers/lbfgs.hpp"

namespace gridkeel::testing {

using reference::Reals;
using HostFunction = std::function<double(const Reals& x, Reals& gradient)>;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class T, class From>
std::vector<T> as(const std::vector<From>& values) {
  return {values.begin(), values.end()};
}

template <class T = double>
Objective<T> on_host(const HostFunction& function) {
  return [function](const Device& device, Span<const T> x, Span<T> gradient) {
    Reals g(x.size());
    const double value = function(as<double>(download(device, x)), g);
    upload(device, as<T>(g), gradient);
    return value;
  };
}

/// Numbers that a float holds exactly.
inline Reals uniform_reals(Index count, float low, float high, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform(low, high);
  Reals values(count);
  for (double& value : values) value = uniform(random);
  return values;
}

inline double sum_of_squares(const Reals& x, Reals& g) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    sum += x[i] * x[i];
    g[i] = 2 * x[i];
  }
  return sum;
}

/// The sum of x - log x.
inline double log_barrier(const Reals& x, Reals& g) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    sum += x[i] - std::log(x[i]);
    g[i] = 1 - 1 / x[i];
  }
  return sum;
}

/// Convex, not quadratic, and coupled: quartic wells of unequal depth, joined by springs.
inline HostFunction springs(Index n, unsigned seed) {
  return [centre = uniform_reals(n, -2, 2, seed), depth = uniform_reals(n, -2, 2, seed + 1)](const Reals& x,
                                                                                             Reals& g) {
    constexpr double stiffness = 20;
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double offset = x[i] - centre[i];
      sum += std::exp(depth[i]) * (offset * offset / 2 + std::pow(offset, 4) / 4);
      g[i] = std::exp(depth[i]) * (offset + std::pow(offset, 3));
      if (i == 0) continue;
      const double stretch = x[i] - x[i - 1];
      sum += stiffness * stretch * stretch / 2;
      g[i] += stiffness * stretch;
      g[i - 1] -= stiffness * stretch;
    }
    return sum;
  };
}

/// The same function, which counts the entries that it is given outside a box.
inline HostFunction fenced(const HostFunction& function, const Reals& lower, const Reals& upper,
                           Index& trespasses) {
  return [=, &trespasses](const Reals& x, Reals& g) {
    for (std::size_t i = 0; i < x.size(); ++i) trespasses += x[i] >= lower[i] && x[i] <= upper[i] ? 0 : 1;
    return function(x, g);
  };
}

/// The same function, which tells an audit of every call.
inline HostFunction audited(const HostFunction& function, reference::LbfgsAudit& audit) {
  return [function, &audit](const Reals& x, Reals& g) {
    const double value = function(x, g);
    audit.evaluated(x, g);
    return value;
  };
}

inline auto telling(reference::LbfgsAudit& audit) {
  return [&audit](const solvers::MinimizeProgress&) {
    audit.accepted();
    return true;
  };
}

}  // namespace gridkeel::testing

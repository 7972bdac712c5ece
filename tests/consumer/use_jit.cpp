// A user's program that minimises a function given as text. The installed library needs no source tree for
// it.

#include <cmath>
#include <gridkeel/jit/objective.hpp>
#include <gridkeel/solvers/lbfgs.hpp>
#include <iostream>

namespace gk = gridkeel;

int main() {
  const auto device = gk::Device::best();
  const auto objective = gk::jit::compile_objective<double>(
      device, {"template <class T> T cost(Point<T> x, Data data) { return exp(x[0]) - data[0] * x[0]; }"}, 1,
      {std::vector{5.0}});
  auto x = gk::zeros<double>(device, 1);
  const auto report = gk::solvers::lbfgs(device, objective, x);
  std::cout << report << '\n';
  return report.converged() && std::abs(gk::download(x)[0] - std::log(5.0)) < 1e-6 ? 0 : 1;
}

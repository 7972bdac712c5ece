#include "poisson/solving.hpp"

#include <cmath>
#include <type_traits>

#include "gridkeel/core/buffer.hpp"
#include "verify/poisson.hpp"

namespace gridkeel::apps {
namespace {

template <class T>
Buffer<T> upload_as(const Device& device, const HostArray<double>& values) {
  if constexpr (std::is_same_v<T, double>) {
    return upload(device, values);
  } else {
    return upload(device, std::vector<T>(values.begin(), values.end()));
  }
}

template <class T>
HostArray<double> download_doubles(const Buffer<T>& buffer) {
  std::vector<T> values = download(buffer);
  if constexpr (std::is_same_v<T, double>) {
    return values;
  } else {
    return std::vector<double>(values.begin(), values.end());
  }
}

template <class T>
PoissonSolution solve_as(const Device& device, const PoissonInput& input, const PoissonMethod& method,
                         const OnIteration& on_iteration) {
  std::vector<Buffer<T>> face_arrays;
  const auto upload_face = [&](const HostFace& face) {
    return FaceValues<T>{face.constant, face_arrays.emplace_back(upload_as<T>(device, face.values))};
  };
  BoundaryValues<T> values;
  for (int axis = 0; axis < input.problem.shape.rank(); ++axis) {
    values[axis] = {upload_face(input.faces[axis][0]), upload_face(input.faces[axis][1])};
  }
  const Buffer<T> f = upload_as<T>(device, input.f);
  Buffer<T> u = input.guess.empty() ? zeros<T>(device, f.size()) : upload_as<T>(device, input.guess);

  solvers::MultigridReport report;
  if (method.multigrid) {
    solvers::Multigrid<T> multigrid(device, input.problem, upload_as<T>(device, input.coefficient));
    report = multigrid.solve(f, u, values,
                             {.iteration = {.tolerance = method.tolerance,
                                            .max_iterations = method.iterations,
                                            .on_iteration = on_iteration}});
  } else {
    report.balance = solvers::PoissonPlan<T>(device, input.problem).solve(f, u, values);
    report.residual = solvers::poisson_residual<T>(device, input.problem, f, u, values);
    report.status = std::isfinite(report.residual) ? solvers::Status::converged : solvers::Status::not_finite;
    // Only a negative shift, near an eigenvalue, can spoil u itself and not just its residual.
    if (input.problem.shift < 0 && report.converged() && report.residual > loosest_rounding_threshold) {
      report.status = solvers::Status::stagnated;
    }
  }
  return {download_doubles(u), report};
}

}  // namespace

PoissonSolution solve_poisson(const Device& device, const PoissonInput& input, const PoissonMethod& method,
                              const OnIteration& on_iteration) {
  return (method.in_float ? solve_as<float> : solve_as<double>)(device, input, method, on_iteration);
}

}  // namespace gridkeel::apps

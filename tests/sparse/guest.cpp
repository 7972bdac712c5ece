// Solving inside someone's CUDA application.

#include "gridkeel/solvers/cg.hpp"
#include "gridkeel/sparse/graph.hpp"
#include "gridkeel/sparse/preconditioners.hpp"
#include "problems.hpp"
#include "support/cuda_host.hpp"

namespace gridkeel::testing {
namespace {

using sparse::Matrix;

TEST_CASE("solves and searches run on the application's stream, with its allocator") {
  if (!gpu()) return;
  const auto own_stream = non_blocking_stream();
  const auto triplets = positive_definite(20, 15, false);
  for (cudaStream_t stream : {cudaStream_t{}, own_stream.get()}) {
    const auto allocator = std::make_shared<CountingAllocator>(stream);
    {
      const Device device = Device::cuda(0, {.stream = stream, .allocator = allocator});
      const auto csr = Matrix<double>(device, triplets).to_csr();
      const auto a = Matrix<double>::borrow(device, csr.view());
      const FunctionOperator<double> synchronising(
          device, a.rows(), a.rows(), [&](const Device&, auto x, auto y) {
            a.apply(x, y);
            if (cudaDeviceSynchronize() != cudaSuccess)
              throw DeviceError("the application could not synchronise");
          });
      const auto b = upload(device, random_vector<double>(a.rows()));
      const auto check = [&](const auto&... operators) {
        auto x = zeros<double>(device, a.rows());
        CHECK(solvers::cg(device, operators..., b, x).converged());
        CHECK(true_residual(triplets, x, b) <= 1e-8);
      };
      check(a);
      check(synchronising, sparse::Jacobi(a));
      check(a, synchronising);
      check(a.converted({.engine = sparse::Engine::cusparse}), sparse::IncompleteCholesky(a));
      CHECK(sparse::bfs(sparse::Graph(device, triplets), 0).level_sizes.size() == 20 + 15 - 1);
    }
    CHECK(allocator->allocations > 0);
    CHECK(allocator->live.empty());
    CHECK(allocator->wrong_calls == 0);
  }
}

TEST_CASE("iterations allocate nothing") {
  if (!gpu()) return;
  const auto stream = non_blocking_stream();
  const auto allocator = std::make_shared<CountingAllocator>(stream.get());
  const Device device = Device::cuda(0, {.stream = stream.get(), .allocator = allocator});
  const Matrix<double> a(device, positive_definite(60, 50, false));
  const auto b = upload(device, random_vector<double>(a.rows()));
  solvers::CgPlan plan(a);
  const auto allocations = [&](Index steps) {
    auto x = zeros<double>(device, a.rows());
    const int before = allocator->allocations;
    CHECK(plan.solve(b, x, {.tolerance = 0, .max_iterations = steps}).iterations == steps);
    return allocator->allocations - before;
  };
  allocations(1);
  CHECK(allocations(150) == allocations(2));
}

}  // namespace
}  // namespace gridkeel::testing

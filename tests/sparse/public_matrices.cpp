#include <fstream>
#include <nlohmann/json.hpp>

#include "gridkeel/io/matrix.hpp"
#include "gridkeel/solvers/cg.hpp"
#include "gridkeel/sparse/graph.hpp"
#include "gridkeel/sparse/preconditioners.hpp"
#include "problems.hpp"
#include "support/environment.hpp"

namespace gridkeel::testing {
namespace {

using nlohmann::json;
using sparse::Matrix;

/// Calls check(name, matrix, facts) for each public matrix of which `key` is known.
template <class Check>
void for_public_matrices(const char* key, const Check& check) {
  const auto list = public_data("matrices/expected.json");
  if (!list) return;
  const json all = json::parse(std::ifstream(*list));
  for (const auto& item : all.items()) {
    if (!item.value().contains(key)) continue;
    const std::string& name = item.key();
    CAPTURE(name);
    check(name, io::read_matrix_market(list->parent_path() / name), item.value()[key]);
  }
}

template <class T>
void check_products(const Device& device, const sparse::Triplets& triplets, Index nonzeros) {
  const auto exact = reference::to_sparse(triplets);
  for (const auto& options : every_format(device)) {
    CAPTURE(describe(options));
    const Matrix<T> a(device, triplets, options);
    CHECK(a.nonzeros() == nonzeros);
    CHECK(product_error(a, exact) <= rounding<T>);
    CHECK(product_error(a, exact, sparse::Operation::adjoint) <= rounding<T>);
  }
}

/// Solves for b = A 1 from zero, as SciPy did.
template <class T>
struct System {
  System(const Device& device, const sparse::Triplets& entries)
      : triplets(entries), a(device, entries), b(device, entries.rows) {
    a.apply(upload(device, std::vector<HostType<T>>(a.rows(), 1)), b);
  }

  solvers::Report solve(double tolerance, const auto&... preconditioner) const {
    auto x = zeros<T>(a.device(), a.rows());
    auto report = solvers::cg(a.device(), a, preconditioner..., b, x, {.tolerance = tolerance});
    CAPTURE(report);
    // On nos7 the residual's own rounding error is a large part of it.
    CHECK(report.residual == Approx(true_residual(triplets, x, b)).epsilon(0.3).margin(1e-14));
    CHECK(report.converged() == (report.residual <= tolerance));
    return report;
  }

  sparse::Triplets triplets;
  Matrix<T> a;
  Buffer<T> b;
};

template <class T>
void check_iterations(const System<T>& system, const std::string& name, const json& scipy) {
  const auto iterations = [&](const auto&... preconditioner) {
    const auto report = system.solve(1e-8, preconditioner...);
    CHECK(report.converged());
    return static_cast<double>(report.iterations);
  };
  // Without a preconditioner, rounding moves this one's count by a fifth.
  if (name != "mhd1280b.mtx") CHECK(iterations() <= 1.10 * scipy["none"].get<double>());
  const double jacobi = iterations(sparse::Jacobi(system.a));
  CHECK(jacobi <= 1.05 * scipy["jacobi"].get<double>());
  CHECK(iterations(sparse::Chebyshev(system.a)) < jacobi);
  CHECK(iterations(sparse::IncompleteCholesky(system.a)) < jacobi);
  CHECK(iterations(sparse::BlockJacobi(system.a)) < 1.2 * jacobi);
}

TEST_CASE("every public matrix multiplies as the reference does, in every format", "[large]") {
  const Device device = GENERATE(fast_devices());
  for_public_matrices("nnz", [&](const std::string&, const sparse::Triplets& triplets, const json& nonzeros) {
    triplets.is_complex() ? check_products<Complex<double>>(device, triplets, nonzeros)
                          : check_products<double>(device, triplets, nonzeros);
  });
}

TEST_CASE("forced ELL on rajat01 warns of its padding") {
  const auto path = public_data("matrices/rajat01.mtx");
  if (!path) return;
  const Matrix<float> a(Device::cpu(), io::read_matrix_market(*path), {sparse::Format::ell});
  CHECK_THAT(a.warnings().at(0), ContainsSubstring("228 times"));
}

TEST_CASE("CG needs hardly more iterations than SciPy's on the public matrices", "[large]") {
  const Device device = GENERATE(fast_devices());
  for_public_matrices("cg_iterations", [&](const std::string& name, const auto& triplets, const json& scipy) {
    if (name == "nos7.mtx") return;
    triplets.is_complex() ? check_iterations(System<Complex<double>>(device, triplets), name, scipy)
                          : check_iterations(System<double>(device, triplets), name, scipy);
  });
}

TEST_CASE("nos7 stagnates above 1e-10, and its true residual is reported", "[large]") {
  const Device device = GENERATE(fast_devices());
  const auto path = public_data("matrices/nos7.mtx");
  if (!path) return;
  const System<double> system(device, io::read_matrix_market(*path));
  CHECK(system.solve(1e-10).status == solvers::Status::stagnated);
  CHECK(system.solve(1e-10, sparse::Jacobi(system.a)).status == solvers::Status::stagnated);
  CHECK(system.solve(1e-8).residual < 1e-7);
}

TEST_CASE("the public graphs have their known levels") {
  const Device device = GENERATE(fast_devices());
  for_public_matrices("bfs_from_first_vertex", [&](const std::string&, const auto& edges, const json& known) {
    for (const bool undirected : {false, true}) {
      const json& expected = known[undirected ? "symmetrised" : "directed_row_to_col"];
      const auto result = sparse::bfs(sparse::Graph(device, edges, {undirected}), 0);
      CHECK(result.level_sizes == expected["levels"].get<std::vector<Index>>());
      CHECK(result.unreached == expected["unreached"].get<Index>());
    }
  });
}

}  // namespace
}  // namespace gridkeel::testing

#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/reference/cg.hpp"
#include "gridkeel/solvers/cg.hpp"
#include "gridkeel/sparse/generators.hpp"
#include "gridkeel/sparse/preconditioners.hpp"
#include "problems.hpp"

namespace gridkeel::testing {
namespace {

using reference::to_sparse;
using reference::Vector;
using sparse::Matrix;

TEMPLATE_TEST_CASE("CG on every format takes the steps of the textbook, with Jacobi or without", "", float,
                   double, Complex<double>) {
  const Device device = GENERATE(all_devices());
  constexpr int steps = 7;
  const auto triplets = positive_definite(41, 13, is_complex<TestType>);
  const auto exact = to_sparse(triplets);
  const auto b = random_vector<TestType>(exact.rows);
  const auto times_a = [&](const Vector& x) { return multiply(exact, x); };
  const auto over_diagonal = [&](Vector r) {
    for (const auto& entry : exact.entries) r[entry.row] /= entry.row == entry.column ? entry.value : 1;
    return r;
  };
  const Vector plain = reference::conjugate_gradient(times_a, reference::to_vector(b), steps);
  const Vector scaled = reference::conjugate_gradient(times_a, over_diagonal, reference::to_vector(b), steps);
  for (const auto& options : every_format(device)) {
    CAPTURE(describe(options));
    const Matrix<TestType> a(device, triplets, options);
    const auto error = [&](const Vector& expected, const auto&... preconditioner) {
      auto x = zeros<TestType>(device, a.rows());
      const auto report = solvers::cg(device, a, preconditioner..., upload(device, b), x,
                                      {.tolerance = 0, .max_iterations = steps});
      CHECK(report.iterations == steps);
      return reference::relative_error(download(x), expected);
    };
    CHECK(error(plain) <= rounding<TestType>);
    CHECK(error(scaled, sparse::Jacobi(a)) <= rounding<TestType>);
    CHECK(error(scaled, sparse::BlockJacobi(a, {1})) <= rounding<TestType>);
  }
}

TEMPLATE_TEST_CASE("each preconditioner solves, and in fewer iterations", "", double, Complex<float>) {
  const Device device = GENERATE(all_devices());
  const auto triplets = positive_definite(24, 19, is_complex<TestType>);
  const Matrix<TestType> a(device, triplets);
  const double tolerance = is_complex<TestType> ? 1e-4 : 1e-9;
  auto b = upload(device, random_vector<TestType>(a.rows()));
  scale(device, static_cast<RealOf<TestType>>(is_complex<TestType> ? 1e-25 : 1e-170), b);
  const auto iterations = [&](const auto&... preconditioner) {
    auto x = zeros<TestType>(device, a.rows());
    const auto report = solvers::cg(device, a, preconditioner..., b, x, {.tolerance = tolerance});
    CHECK(report.converged());
    CHECK(true_residual(triplets, x, b) <= 1.05 * tolerance);
    return report.iterations;
  };
  const Index jacobi = iterations(sparse::Jacobi(a));
  CHECK(jacobi <= iterations());
  CHECK(iterations(sparse::BlockJacobi(a)) < jacobi);
  CHECK(iterations(sparse::Chebyshev(a)) < jacobi / 2);
  CHECK(iterations(sparse::IncompleteCholesky(a)) < jacobi / 2);
}

TEST_CASE("a guess that is vastly larger than the solution is no breakdown") {
  const Device device = GENERATE(all_devices());
  const auto triplets = sparse::stencil_matrix({12, 9}, {.seed = 1});
  const Matrix<double> a(device, triplets);
  auto b = upload(device, random_vector<double>(a.rows()));
  scale(device, 1e-170, b);
  const auto check = [&](const auto& preconditioner) {
    auto x = upload(device, random_vector<double>(a.rows(), 2));
    CHECK(solvers::cg(device, a, preconditioner, b, x).status == solvers::Status::converged);
    CHECK(true_residual(triplets, x, b) <= 1e-8);
  };
  check(sparse::Jacobi(a));
  check(sparse::IncompleteCholesky(a));
}

TEST_CASE("a plan follows its matrix to new values, and notices when they are unsymmetric") {
  const Device device = GENERATE(all_devices());
  Matrix<double> a(device, sparse::stencil_matrix({12, 9}));
  solvers::CgPlan plan(a);
  for (const unsigned seed : {1, 2}) {
    const auto triplets = sparse::stencil_matrix({12, 9}, {.seed = seed});
    a.set_values(upload(device, triplets.values));
    const auto b = upload(device, random_vector<double>(a.rows(), seed));
    auto x = zeros<double>(device, a.rows());
    CHECK(plan.solve(b, x).converged());
    CHECK(true_residual(triplets, x, b) <= 1e-8);
  }
  a.set_values(upload(device, random_vector<double>(a.nonzeros())));
  auto x = zeros<double>(device, a.rows());
  CHECK_THROWS_WITH(plan.solve(zeros<double>(device, a.rows()), x), ContainsSubstring("not symmetric"));
}

TEST_CASE("a plan follows a matrix and a preconditioner that are assigned anew") {
  const Device device = GENERATE(all_devices());
  Matrix<double> a(device, sparse::stencil_matrix({12, 9}));
  sparse::Jacobi jacobi(a);
  solvers::CgPlan plan(a, jacobi);
  const auto check_against_fresh_plan = [&] {
    const auto b = upload(device, random_vector<double>(a.rows()));
    auto x = zeros<double>(device, a.rows());
    auto fresh = zeros<double>(device, a.rows());
    CHECK(plan.solve(b, x).converged());
    CHECK(solvers::cg(device, a, jacobi, b, fresh).converged());
    CHECK(download(x) == download(fresh));
  };
  check_against_fresh_plan();
  a = Matrix<double>(device, sparse::stencil_matrix({12, 9}, {.seed = 1}));
  check_against_fresh_plan();
  jacobi = sparse::Jacobi(a);
  check_against_fresh_plan();
  a = Matrix<double>(device, sparse::stencil_matrix({20, 10}, {.seed = 2}));
  CHECK_THROWS_WITH(plan.solve({}, {}), ContainsSubstring("preconditioner is 108 by 108"));
  jacobi = sparse::Jacobi(a);
  check_against_fresh_plan();
}

TEST_CASE("a borrowed matrix whose values turn unsymmetric between solves is named as such") {
  const Device device = GENERATE(all_devices());
  auto csr = Matrix<double>(device, sparse::stencil_matrix({12, 9})).to_csr();
  const auto a = Matrix<double>::borrow(device, csr.view());
  const auto b = upload(device, random_vector<double>(a.rows()));
  auto x = zeros<double>(device, a.rows());
  CHECK(solvers::cg(device, a, b, x).converged());
  upload(device, random_vector<double>(a.nonzeros()), csr.values);
  CHECK_THROWS_WITH(solvers::cg(device, a, b, x), ContainsSubstring("not symmetric"));
}

TEST_CASE("an unsymmetric matrix is named as such, and one symmetric to rounding is accepted") {
  const Device device = GENERATE(all_devices());
  const auto changed = [&](reference::Entry extra) {
    auto entries = to_sparse(positive_definite(10, 10, false)).entries;
    entries.push_back(extra);
    return Matrix<Complex<double>>(device, triplets_of(100, 100, entries));
  };
  const auto solve = [&](const Matrix<Complex<double>>& a) {
    auto x = zeros<Complex<double>>(device, 100);
    return solvers::cg(device, a, upload(device, random_vector<Complex<double>>(100)), x);
  };
  CHECK(solve(changed({4, 5, 3e-15})).converged());
  CHECK_FALSE(changed({4, 5, 3e-15}).find_asymmetry());
  CHECK_FALSE(changed({4, 77, 3e-15}).find_asymmetry());
  CHECK(changed({4, 77, 3e-15}).find_asymmetry(0));
  CHECK_THROWS_WITH(solve(changed({4, 5, 1e-5})),
                    ContainsSubstring("not Hermitian, as CG needs: entry (4, 5)"));
  CHECK_THROWS_WITH(solve(changed({77, 4, 1})), ContainsSubstring("entry (77, 4)"));
  CHECK_THROWS_WITH(solve(changed({9, 9, {0, 1}})), ContainsSubstring("entry (9, 9)"));

  // A boundary condition by penalty does not hide what lies elsewhere.
  const Matrix<double> stiff(device, triplets_of(3, 3, {{0, 0, 1e30}, {1, 1, 2}, {2, 2, 2}, {1, 2, 1}}));
  CHECK(stiff.find_asymmetry().value_or(sparse::Asymmetry{}).size == Approx(0.5));
}

TEST_CASE("an empty system is solved") {
  const Device device = GENERATE(all_devices());
  const Matrix<double> a(device, triplets_of(0, 0, {}));
  CHECK(solvers::cg(device, a, sparse::IncompleteCholesky(a), {}, {}).converged());
  CHECK(solvers::cg(device, a, sparse::Jacobi(a), {}, {}).converged());
}

TEST_CASE("a solve holds three vectors, however long it runs", "[large]") {
  const Device device = GENERATE(fast_devices());
  const auto csr = Matrix<double>(device, sparse::stencil_matrix({40, 40, 40})).to_csr();
  device.synchronize();
  const Device counting = fresh_device_like(device);
  const auto a = Matrix<double>::borrow(counting, csr.view());
  const auto b = upload(counting, random_vector<double>(a.rows()));
  auto x = zeros<double>(counting, a.rows());
  CHECK(solvers::cg(counting, a, b, x, {.history = true}).converged());
  CHECK(counting.peak_memory() <= a.bytes() + (2 + 3) * a.rows() * Index{sizeof(double)} + 40'000);
}

}  // namespace
}  // namespace gridkeel::testing

#include "gridkeel/reference/sparse.hpp"

#include <cmath>

#include "checks/check.hpp"
#include "gridkeel/reference/cg.hpp"
#include "gridkeel/solvers/cg.hpp"
#include "gridkeel/sparse/generators.hpp"
#include "gridkeel/sparse/graph.hpp"
#include "gridkeel/sparse/preconditioners.hpp"
#include "verify/sparse.hpp"

namespace gridkeel::apps {
namespace {

using reference::SparseMatrix;
using reference::Vector;
using sparse::Format;

std::vector<double> random_reals(Index count, Random& random) {
  std::normal_distribution<double> normal;
  std::vector<double> values(count);
  for (double& value : values) value = normal(random);
  return values;
}

/// Rows of very different lengths, some empty, and repeated entries.
sparse::Triplets uneven_matrix(Random& random) {
  return sparse::rmat_matrix(10, 12, {.seed = random(), .weighted = true});
}

template <class T>
auto product_error(sparse::MatrixOptions options) {
  return [options](const Device& device, Random& random) {
    const sparse::Triplets entries = uneven_matrix(random);
    const std::vector<double> values = random_reals(entries.columns, random);
    const std::vector<T> x(values.begin(), values.end());
    Buffer<T> y(device, entries.rows);
    sparse::Matrix<T>(device, entries, options).apply(upload(device, x), y);
    return reference::relative_error(
        download(y), reference::multiply(reference::to_sparse(entries), reference::to_vector(x)));
  };
}

double adjoint_error(const Device& device, Random& random) {
  sparse::Triplets entries = uneven_matrix(random);
  entries.imaginary_parts = random_reals(entries.size(), random);
  const Vector y = random_values<double>(entries.rows, random);
  Buffer<Complex<double>> x(device, entries.columns);
  sparse::Matrix<Complex<double>>(device, entries).adjoint(upload(device, y), x);
  return reference::relative_error(download(x),
                                   reference::multiply(reference::adjoint(reference::to_sparse(entries)), y));
}

/// A positive definite system, on the device and for the reference.
struct System {
  System(const Device& device, Random& random)
      : entries(sparse::stencil_matrix(GridShape(19, 17, 13), {.seed = random()})),
        a(device, entries),
        plain_a(reference::to_sparse(entries)),
        b(upload(device, random_reals(entries.rows, random))),
        plain_b(reference::to_vector(download(b))),
        x(zeros<double>(device, entries.rows)) {}

  Vector plain_x() const { return reference::to_vector(download(x)); }

  sparse::Triplets entries;
  sparse::Matrix<double> a;
  SparseMatrix plain_a;
  Buffer<double> b;
  Vector plain_b;
  Buffer<double> x;
};

SparseMatrix diagonal_blocks(SparseMatrix a, Index size) {
  std::erase_if(a.entries, [&](const reference::Entry& e) { return e.row / size != e.column / size; });
  return a;
}

double jacobi_error(const Device& device, Random& random) {
  constexpr int steps = 15;
  System s(device, random);
  const auto report =
      solvers::cg(device, s.a, sparse::Jacobi(s.a), s.b, s.x, {.tolerance = 0, .max_iterations = steps});
  if (report.iterations != steps) return 1;
  const Vector diagonal = reference::multiply(diagonal_blocks(s.plain_a, 1), Vector(s.a.rows(), 1));
  const auto divide = [&](Vector r) {
    for (std::size_t i = 0; i < r.size(); ++i) r[i] /= diagonal[i];
    return r;
  };
  const auto apply = [&](const Vector& p) { return reference::multiply(s.plain_a, p); };
  return reference::relative_error(s.plain_x(),
                                   reference::conjugate_gradient(apply, divide, s.plain_b, steps));
}

double block_jacobi_error(const Device& device, Random& random) {
  constexpr int size = 12;
  System s(device, random);
  sparse::BlockJacobi(s.a, {.block_size = size}).apply(s.b, s.x);
  return reference::relative_error(reference::multiply(diagonal_blocks(s.plain_a, size), s.plain_x()),
                                   s.plain_b);
}

/// The polynomial is the library's choice, so this is the residual of a solve, which must beat Jacobi's
/// steps.
double chebyshev_error(const Device& device, Random& random) {
  System s(device, random);
  const Index jacobi_steps =
      solvers::cg(device, s.a, sparse::Jacobi(s.a), s.b, s.x, {.tolerance = 1e-11}).iterations;
  set_zero(device, s.x);
  const auto report = solvers::cg(device, s.a, sparse::Chebyshev(s.a), s.b, s.x, {.tolerance = 1e-11});
  if (report.iterations >= jacobi_steps) return 1;
  return reference::relative_error(reference::multiply(s.plain_a, s.plain_x()), s.plain_b);
}

double incomplete_cholesky_error(const Device& device, Random& random) {
  System s(device, random);
  sparse::IncompleteCholesky(s.a).apply(s.b, s.x);
  const SparseMatrix factor = reference::incomplete_cholesky(s.plain_a);
  return reference::relative_error(
      reference::multiply(factor, reference::multiply(reference::adjoint(factor), s.plain_x())), s.plain_b);
}

double search_error(const Device& device, const sparse::Triplets& edges, Random& random) {
  const Index source = edges.row_indices[static_cast<Index>(random() % edges.size())];
  const sparse::Graph graph(device, edges);
  double error = 0;
  for (const auto direction :
       {sparse::Direction::automatic, sparse::Direction::top_down, sparse::Direction::bottom_up}) {
    const sparse::BfsResult result = sparse::bfs(graph, source, {.direction = direction});
    error += verify_search(edges, source, false, download(result.levels), download(result.parents));
  }
  return error;
}

double shallow_search_error(const Device& device, Random& random) {
  return search_error(device, sparse::rmat_matrix(13, 8, {.seed = random()}), random);
}

double deep_search_error(const Device& device, Random& random) {
  return search_error(device, sparse::grid_graph(GridShape(131, 47)), random);
}

}  // namespace

std::vector<Check> sparse_checks(const Device& device) {
  std::vector<Check> checks;
  const auto add_products = [&](const std::string& name, const sparse::MatrixOptions& options) {
    checks.push_back({"sparse." + name + ".float", 1e-5, product_error<float>(options)});
    checks.push_back({"sparse." + name + ".double", 1e-13, product_error<double>(options)});
  };
  for (const Format format : {Format::coo, Format::csr, Format::ell, Format::hyb, Format::sell}) {
    add_products(std::string(sparse::to_string(format)), {format, sparse::Engine::gridkeel});
  }
  if (device.backend() == Backend::cuda) add_products("cusparse", {Format::csr, sparse::Engine::cusparse});
  checks.insert(checks.end(), {{"sparse.adjoint", 1e-13, adjoint_error},
                               {"sparse.jacobi", 1e-11, jacobi_error},
                               {"sparse.block_jacobi", 1e-13, block_jacobi_error},
                               {"sparse.chebyshev", 2e-11, chebyshev_error},
                               {"sparse.ic", 1e-13, incomplete_cholesky_error},
                               {"sparse.bfs.rmat", 0, shallow_search_error},
                               {"sparse.bfs.grid", 0, deep_search_error}});
  return checks;
}

}  // namespace gridkeel::apps

#include "gridkeel/sparse/preconditioners.hpp"

#include "gridkeel/sparse/generators.hpp"
#include "problems.hpp"

namespace gridkeel::testing {
namespace {

using reference::relative_error;
using reference::to_sparse;
using reference::Vector;
using sparse::Matrix;

/// Applies it to a vector that follows another, as the second of two.
template <class T>
Vector applied(const LinearOperator<T>& m, const std::vector<HostType<T>>& r) {
  auto both = random_vector<T>(m.rows(), 8);
  both.insert(both.end(), r.begin(), r.end());
  Buffer<T> z(m.device(), 2 * m.rows());
  m.apply(upload(m.device(), both), z);
  return reference::to_vector(download(m.device(), z.span().subspan(m.rows(), m.rows())));
}

/// Positive definite, yet its incomplete factor meets a negative pivot (Kershaw 1978).
sparse::Triplets kershaw() {
  return triplets_of(4, 4,
                     {{0, 0, 3},
                      {0, 1, -2},
                      {0, 3, 2},
                      {1, 0, -2},
                      {1, 1, 3},
                      {1, 2, -2},
                      {2, 1, -2},
                      {2, 2, 3},
                      {2, 3, -2},
                      {3, 0, 2},
                      {3, 2, -2},
                      {3, 3, 3}});
}

TEMPLATE_TEST_CASE("Jacobi and block Jacobi undo the diagonal blocks", "", float, double, Complex<double>) {
  const Device device = GENERATE(all_devices());
  const auto triplets = positive_definite(7, 11, is_complex<TestType>);
  const auto r = random_vector<TestType>(77);
  const auto blocks_times = [&](int size, const Vector& z) {
    auto blocks = to_sparse(triplets);
    std::erase_if(blocks.entries, [&](const auto& entry) { return entry.row / size != entry.column / size; });
    return multiply(blocks, z);
  };
  for (const auto& options : every_format(device)) {
    const Matrix<TestType> a(device, triplets, options);
    CHECK(relative_error(blocks_times(1, applied(sparse::Jacobi(a), r)), r) <= rounding<TestType>);
    for (const int size : {1, 3, 12, 32}) {
      CAPTURE(describe(options), size);
      CHECK(relative_error(blocks_times(size, applied(sparse::BlockJacobi(a, {size}), r)), r) <=
            rounding<TestType>);
    }
  }
}

TEST_CASE("Chebyshev scales an eigenvector by its polynomial") {
  const Device device = GENERATE(all_devices());
  constexpr Index n = 50;
  const Matrix<double> a(device, sparse::stencil_matrix(GridShape(n)));
  for (const int degree : {1, 2, 5}) {
    for (const int wave : {1, 20, 50}) {
      CAPTURE(degree, wave);
      const double angle = M_PI * wave / (n + 1);
      std::vector<double> mode(n);
      for (Index i = 0; i < n; ++i) mode[i] = std::sin(angle * static_cast<double>(i + 1));
      // D^-1 A has the eigenvalues 1 - cos(angle), and Gershgorin's bound is 2.
      const double eigenvalue = 1 - std::cos(angle);
      const double lowest = 1.0 / ((degree + 1) * (degree + 1));
      const auto chebyshev = [&](double at) {
        return std::cos((degree + 1.0) * std::acos(reference::Complex((2 + lowest - 2 * at) / (2 - lowest))));
      };
      Vector expected = reference::to_vector(mode);
      for (auto& value : expected) value *= (1.0 - chebyshev(eigenvalue) / chebyshev(0)) / (2 * eigenvalue);
      CHECK(relative_error(applied(sparse::Chebyshev(a, {degree}), mode), expected) <= 1e-11);
    }
  }
}

TEMPLATE_TEST_CASE("incomplete Cholesky undoes the reference's factors", "", float, double, Complex<float>,
                   Complex<double>) {
  const Device device = GENERATE(all_devices());
  constexpr bool complex = is_complex<TestType>;
  // Squared, a stencil has entries whose factors share earlier columns.
  const auto stencil = to_sparse(positive_definite(6, 5, complex));
  std::vector<reference::Entry> square;
  for (const auto& left : stencil.entries) {
    if (left.row == left.column) square.push_back({left.row, left.row, 4});
    for (const auto& right : stencil.entries) {
      if (left.column == right.row) square.push_back({left.row, right.column, left.value * right.value});
    }
  }
  for (const auto& triplets : {triplets_of(1, 1, {{0, 0, 4}}), positive_definite(23, 11, complex),
                               triplets_of(30, 30, square), kershaw()}) {
    CAPTURE(triplets.rows);
    const sparse::IncompleteCholesky m{Matrix<TestType>(device, triplets)};
    const auto factor = reference::incomplete_cholesky(to_sparse(triplets), m.shift());
    const auto r = random_vector<TestType>(triplets.rows);
    CHECK(relative_error(multiply(factor, multiply(adjoint(factor), applied(m, r))), r) <=
          rounding<TestType>);
    CHECK(m.shift() == Approx(triplets.rows == 4 ? 0.256 : 0));
  }
}

TEST_CASE("preconditioners refuse a matrix that is not positive definite, and say where") {
  const Device device = GENERATE(all_devices());
  for (const double bad : {0.0, -1.0, double{NAN}, double{INFINITY}}) {
    const Matrix<double> a(device, triplets_of(3, 3, {{0, 0, 1}, {1, 1, 1}, {2, 2, bad}}));
    CHECK_THROWS_AS(sparse::Jacobi(a), sparse::NotPositiveDefinite);
    CHECK_THROWS_WITH(sparse::BlockJacobi(a), ContainsSubstring("row 2"));
    CHECK_THROWS_WITH(sparse::Chebyshev(a), ContainsSubstring("row 2"));
    CHECK_THROWS_WITH(sparse::IncompleteCholesky(a), ContainsSubstring("row 2"));
  }
  const auto with_corners = [&](double value) {
    return Matrix<double>(device, triplets_of(2, 2, {{0, 0, 1}, {0, 1, value}, {1, 0, value}, {1, 1, 1}}));
  };
  CHECK_THROWS_WITH(sparse::BlockJacobi(with_corners(2)),
                    ContainsSubstring("pivot that is not positive in row 1"));
  CHECK_THROWS_WITH(sparse::IncompleteCholesky(with_corners(NAN)), ContainsSubstring("NaN"));
  CHECK_THROWS_WITH(sparse::BlockJacobi(with_corners(0), {33}), ContainsSubstring("not 33"));
  CHECK_THROWS_WITH(sparse::Chebyshev(with_corners(0), {0}), ContainsSubstring("not 0"));
  CHECK_THROWS_WITH(sparse::Jacobi(Matrix<double>(device, triplets_of(1, 2, {}))),
                    ContainsSubstring("1 by 2"));
}

}  // namespace
}  // namespace gridkeel::testing

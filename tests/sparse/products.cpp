#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/sparse/generators.hpp"
#include "problems.hpp"

namespace gridkeel::testing {
namespace {

using reference::to_sparse;
using sparse::Format;
using sparse::Matrix;
using sparse::Operation;

std::vector<Index> random_lengths(Index rows, Index longest) {
  std::mt19937 random(rows);
  std::vector<Index> lengths(rows);
  for (Index& length : lengths) length = static_cast<Index>(random() % (longest + 1));
  return lengths;
}

/// Runs of empty rows, and rows that end just before, at and after a kernel's tile, or fill many tiles.
std::vector<Index> uneven_lengths() {
  std::vector<Index> lengths{223, 224, 0, 225, 1, 447, 0, 0, 1200, 3};
  lengths.insert(lengths.end(), 500, 0);
  lengths.insert(lengths.end(), {2, 900, 1, 1, 0});
  return lengths;
}

TEMPLATE_TEST_CASE("every format multiplies as the reference does", "", float, double, Complex<float>,
                   Complex<double>) {
  const Device device = GENERATE(all_devices());
  constexpr bool complex = is_complex<TestType>;
  for (const auto& triplets :
       {random_matrix({1}, 1, complex), random_matrix(random_lengths(33, 9), 31, complex),
        random_matrix(random_lengths(300, 20), 70'000, complex),
        random_matrix(uneven_lengths(), 50'000, complex), positive_definite(37, 9, complex)}) {
    const auto exact = to_sparse(triplets);
    for (const auto& options : every_format(device)) {
      CAPTURE(triplets.rows, describe(options));
      const Matrix<TestType> a(device, triplets, options);
      CHECK((options.format == Format::automatic || a.format() == options.format));
      CHECK(product_error(a, exact) <= rounding<TestType>);
      if (triplets.rows > 300) continue;
      CHECK(product_error(a, exact, Operation::transpose) <= rounding<TestType>);
      CHECK(product_error(a, exact, Operation::adjoint) <= rounding<TestType>);
    }
  }
}

TEST_CASE("matrices of random shapes multiply as the reference does") {
  const Device device = GENERATE(fast_devices());
  std::mt19937 random(5);
  const auto up_to = [&](Index most) { return 1 + static_cast<Index>(random() % most); };
  for (int trial = 0; trial < 12; ++trial) {
    const auto triplets = random_matrix(random_lengths(up_to(700), up_to(Index{1} << up_to(7))), up_to(900),
                                        false, up_to(Index{1} << up_to(10)));
    for (const auto& options : every_format(device)) {
      CAPTURE(trial, describe(options));
      CHECK(product_error(Matrix<double>(device, triplets, options), to_sparse(triplets)) <=
            rounding<double>);
    }
  }
}

TEMPLATE_TEST_CASE("a product scales, adds, and takes several vectors", "", float, Complex<double>) {
  const Device device = GENERATE(all_devices());
  constexpr Index count = 7;
  const auto triplets = random_matrix(random_lengths(101, 12), 67, is_complex<TestType>);
  const auto factors = random_vector<TestType>(2, 9);
  const auto x = random_vector<TestType>(count * 67);
  const auto y_before = random_vector<TestType>(count * 101, 2);
  for (const auto& options : every_format(device)) {
    const Matrix<TestType> a(device, triplets, options);
    for (const auto alpha : {factors[0], HostType<TestType>(0)}) {
      CAPTURE(describe(options), alpha);
      reference::Vector expected = reference::to_vector(y_before);
      for (Index v = 0; v < count; ++v) {
        const auto product = reference::multiply(
            to_sparse(triplets), reference::Vector(x.begin() + v * 67, x.begin() + (v + 1) * 67));
        for (Index i = 0; i < 101; ++i) {
          auto& element = expected[v * 101 + i];
          element = reference::Complex(alpha) * product[i] + reference::Complex(factors[1]) * element;
        }
      }
      auto y = upload(device, y_before);
      a.multiply(alpha, upload(device, x), factors[1], y);
      CHECK(reference::relative_error(download(y), expected) <= rounding<TestType>);
    }
  }
}

TEST_CASE("an infinity in x reaches only the rows that use it") {
  const Device device = GENERATE(all_devices());
  for (const auto& triplets :
       {random_matrix(random_lengths(200, 6), 200, false), positive_definite(10, 20, false)}) {
    for (const auto& options : every_format(device)) {
      const Matrix<double> a(device, triplets, options);
      for (const Index column : {0, 10, 199}) {
        CAPTURE(describe(options), column);
        auto x = random_vector<double>(200);
        x[column] = INFINITY;
        std::vector<bool> expected(200, true);
        for (const auto& entry : to_sparse(triplets).entries) {
          if (entry.column == column) expected[entry.row] = false;
        }
        Buffer<double> y(device, 200);
        a.apply(upload(device, x), y);
        std::vector<bool> finite;
        for (const double value : download(y)) finite.push_back(std::isfinite(value));
        CHECK(finite == expected);
      }
    }
  }
}

TEST_CASE("a matrix without entries, rows or columns gives beta y") {
  const Device device = GENERATE(all_devices());
  for (const auto& [rows, columns] : {std::pair<Index, Index>{0, 0}, {0, 3}, {3, 0}, {40, 3}}) {
    for (const auto& options : every_format(device)) {
      CAPTURE(rows, columns, describe(options));
      const Matrix<double> a(device, triplets_of(rows, columns, {}), options);
      auto x = upload(device, std::vector<double>(columns, 5));
      auto y = upload(device, std::vector<double>(rows, 3));
      a.multiply(1, x, 2, y);
      CHECK(download(y) == std::vector<double>(rows, 6));
      a.adjoint(y, x);
      CHECK(download(x) == std::vector<double>(columns, 0));
      CHECK(a.nonzeros() == 0);
    }
  }
}

TEST_CASE("a row that fills hundreds of tiles is summed whole, with the same bits each time") {
  const Device device = GENERATE(fast_devices());
  const auto triplets = random_matrix({3, 60'000, 0, 1500, 40'000}, 1'000'000, false);
  const auto x = upload(device, random_vector<double>(triplets.columns));
  for (const Format format : {Format::csr, Format::coo, Format::hyb}) {
    const Matrix<double> a(device, triplets, {format});
    CHECK(product_error(a, to_sparse(triplets)) <= rounding<double>);
    Buffer<double> first(device, 5);
    Buffer<double> again(device, 5);
    a.apply(x, first);
    a.apply(x, again);
    CHECK(download(first) == download(again));
  }
}

TEMPLATE_TEST_CASE(
    "a matrix with popular columns, which a GPU keeps in a table, multiplies as the reference does",
    "[large]", float, double, Complex<double>) {
  const Device device = GENERATE(fast_devices());
  const auto triplets =
      sparse::rmat_matrix(device.backend() == Backend::cuda ? 19 : 12, 16, {.weighted = true});
  const auto exact = to_sparse(triplets);
  for (const Format format : {Format::csr, Format::hyb}) {
    CHECK(product_error(Matrix<TestType>(device, triplets, {format}), exact) <= rounding<TestType>);
  }
}

TEST_CASE("a warp that takes many tiles in turn sums each of them", "[large]") {
  const Device device = GENERATE(fast_devices());
  const auto triplets = positive_definite(device.backend() == Backend::cuda ? 2500 : 25, 999, false);
  const auto exact = to_sparse(triplets);
  for (const Format format : {Format::csr, Format::coo, Format::sell}) {
    CHECK(product_error(Matrix<double>(device, triplets, {format}), exact) <= rounding<double>);
  }
}

TEST_CASE("sliced ELL keeps no offsets for a stencil, and narrow ones for a band", "[large]") {
  const Device device = GENERATE(fast_devices());
  const auto bytes_an_entry = [&](const sparse::Triplets& triplets) {
    const Matrix<double> a(device, triplets, {Format::sell});
    CHECK(product_error(a, to_sparse(triplets)) <= rounding<double>);
    return static_cast<double>(a.converted({Format::sell}).bytes()) / static_cast<double>(a.nonzeros());
  };
  const std::vector<Index> lengths(2000, 20);
  CHECK(bytes_an_entry(sparse::stencil_matrix({300, 300, 4})) < 9.5);
  CHECK(bytes_an_entry(random_matrix(lengths, 200'000, false, 30'000)) == Approx(10.5).margin(0.2));
  CHECK(bytes_an_entry(random_matrix(lengths, 2'000'000, false)) == Approx(12.5).margin(0.2));
}

}  // namespace
}  // namespace gridkeel::testing

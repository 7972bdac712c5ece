#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/sparse/generators.hpp"
#include "problems.hpp"

namespace gridkeel::testing {
namespace {

using reference::to_sparse;
using sparse::Engine;
using sparse::Format;
using sparse::Matrix;
using sparse::Operation;

using Ints = std::vector<std::int32_t>;
using Doubles = std::vector<double>;

TEST_CASE("unsorted entries are sorted and repeated ones summed, through every conversion") {
  const Device device = GENERATE(all_devices());
  const auto triplets = triplets_of(4, 3, {{2, 2, 1}, {0, 1, 2}, {2, 0, 0}, {0, 1, 3}, {0, 0, 4}, {2, 2, 5}});
  for (const auto& from : every_format(device)) {
    const Matrix<double> first(device, triplets, from);
    CHECK(download(first.diagonal()) == Doubles{4, 0, 6});
    for (const auto& to : every_format(device)) {
      CAPTURE(describe(from), describe(to));
      const auto csr = first.converted(to).to_csr();
      CHECK(download(csr.row_offsets) == Ints{0, 2, 2, 4, 4});
      CHECK(download(csr.column_indices) == Ints{0, 1, 0, 2});
      CHECK(download(csr.values) == Doubles{4, 5, 0, 6});
    }
  }
}

TEMPLATE_TEST_CASE("a caller's arrays are copied or borrowed, unsorted and with repeats", "", std::int32_t,
                   std::int64_t) {
  using Value = Complex<double>;
  const Device device = GENERATE(all_devices());
  const std::vector<TestType> offsets{0, 3, 3, 5};
  const std::vector<TestType> rows{0, 0, 0, 2, 2};
  const std::vector<TestType> columns{3, 0, 3, 2, 1};
  auto values = random_vector<Value>(5);
  const auto check = [&](const Matrix<Value>& a) {
    reference::SparseMatrix exact{3, 4};
    for (int k = 0; k < 5; ++k) exact.entries.push_back({rows[k], columns[k], values[k]});
    for (const auto operation : {Operation::plain, Operation::transpose, Operation::adjoint}) {
      CHECK(product_error(a, exact, operation) <= rounding<double>);
    }
    CHECK(download(a.to_csr().column_indices) == Ints{0, 3, 1, 2});
  };
  check(Matrix<Value>::from_csr(device, 3, 4, offsets, columns, values));
  check(Matrix<Value>::from_coo(device, 3, 4, rows, columns, values));

  const auto own_offsets = upload(device, offsets);
  const auto own_columns = upload(device, columns);
  auto own_values = upload(device, values);
  for (const auto& options : every_format(device)) {
    if (options.format != Format::csr) continue;
    auto borrowed = Matrix<Value>::borrow(
        device, sparse::CsrView<Value, TestType>{3, 4, own_offsets, own_columns, own_values}, options);
    check(borrowed);
    values = random_vector<Value>(5, 2 + static_cast<unsigned>(options.engine));
    upload(device, values, own_values);
    check(borrowed);
    CHECK_THROWS_WITH(borrowed.set_values(own_values), ContainsSubstring("borrowed"));
  }
}

TEST_CASE("borrowing copies nothing") {
  const Device device = GENERATE(fast_devices());
  const auto triplets = sparse::stencil_matrix({20, 20, 20});
  const auto csr = Matrix<double>(device, triplets).to_csr();
  device.synchronize();
  const Device counting = fresh_device_like(device);
  const auto borrowed = Matrix<double>::borrow(counting, csr.view());
  CHECK(counting.peak_memory() < triplets.size() / 4);
  CHECK(product_error(borrowed, to_sparse(triplets)) <= rounding<double>);
}

TEST_CASE("new values come in the order of the first, and reach the transposes") {
  using Value = Complex<double>;
  const Device device = GENERATE(all_devices());
  for (const auto& triplets :
       {random_matrix(std::vector<Index>(70, 9), 20, true), positive_definite(7, 6, true)}) {
    for (const auto& options : every_format(device)) {
      CAPTURE(describe(options));
      auto exact = to_sparse(triplets);
      Matrix<Value> a(device, triplets, options);
      CHECK(product_error(a, exact, Operation::adjoint) <= rounding<double>);
      const auto values = random_vector<Value>(triplets.size());
      for (Index k = 0; k < triplets.size(); ++k) exact.entries[k].value = values[k];
      a.set_values(upload(device, values));
      for (const auto operation : {Operation::plain, Operation::transpose, Operation::adjoint}) {
        CHECK(product_error(a, exact, operation) <= rounding<double>);
      }
      CHECK_THROWS_AS(a.set_values(zeros<Value>(device, triplets.size() - 1)), InvalidArgument);
    }
  }
}

TEST_CASE("the format follows the rows' lengths") {
  const Device device = GENERATE(fast_devices());
  CHECK(Matrix<float>(device, sparse::stencil_matrix({30, 30})).format() ==
        (device.backend() == Backend::cuda ? Format::sell : Format::csr));
  CHECK(Matrix<float>(device, sparse::rmat_matrix(12, 8)).format() == Format::csr);
}

TEST_CASE("forced ELL warns of its padding, and refuses where that would not fit") {
  const Device device = GENERATE(fast_devices());
  std::vector<Index> lengths(4000, 1);
  lengths[7] = 4000;
  const auto triplets = random_matrix(lengths, 10'000'000, false);
  CHECK_THAT(Matrix<float>(device, triplets, {Format::ell}).warnings().at(0),
             ContainsSubstring("times as many"));
  const Device small = fresh_device_like(device, 20 << 20);
  CHECK_THROWS_AS(Matrix<float>(small, triplets, {Format::ell}), OutOfMemory);
  CHECK_THROWS_WITH(Matrix<float>(small, triplets, {Format::ell}), ContainsSubstring("use csr or hyb"));
  CHECK(Matrix<float>(small, triplets, {Format::hyb}).warnings().empty());
}

TEST_CASE("bad arrays are refused with their place and value") {
  const Device device = GENERATE(all_devices());
  const auto from_csr = [&](const Ints& offsets, const Ints& columns) {
    return Matrix<double>::from_csr(device, 2, 3, offsets, columns, Doubles{1, 2});
  };
  CHECK_THROWS_WITH(from_csr({0, 1, 2}, {0, 3}), ContainsSubstring("entry 1 has the column index 3"));
  CHECK_THROWS_WITH(from_csr({0, 1, 2}, {-1, 0}), ContainsSubstring("entry 0 has the column index -1"));
  CHECK_THROWS_WITH(from_csr({1, 2, 3}, {0, 1}), ContainsSubstring("runs from 1 to 3"));
  CHECK_THROWS_WITH(from_csr({0, 5, 2}, {0, 1}), ContainsSubstring("row 1 ends before it starts"));
  CHECK_THROWS_WITH(from_csr({0, 2}, {0, 1}), ContainsSubstring("row_offsets has 2 elements"));
  CHECK_THROWS_WITH(from_csr({0, 1, 1}, {0}), ContainsSubstring("values has 2 elements"));
  CHECK_THROWS_WITH(Matrix<double>(device, triplets_of(2, 2, {{2, 0, 1}})), ContainsSubstring("row index 2"));
  CHECK_THROWS_WITH(Matrix<double>(device, triplets_of(-1, 2, {})), ContainsSubstring("negative"));
  CHECK_THROWS_WITH(Matrix<double>(device, triplets_of(1, 1, {{0, 0, {1, 1}}})),
                    ContainsSubstring("complex"));
  CHECK_THROWS_WITH(Matrix<float>(device, triplets_of(1, 1, {{0, 0, 1e39}})),
                    ContainsSubstring("too large for float"));
  const std::vector<std::int64_t> wraps_to_one{(std::int64_t{1} << 32) + 1};
  CHECK_THROWS_WITH(Matrix<double>::from_coo(device, 2, 2, wraps_to_one, wraps_to_one, Doubles{1}),
                    ContainsSubstring("4294967297"));

  const auto a = from_csr({0, 1, 2}, {0, 1});
  auto x = zeros<double>(device, 3);
  auto y = zeros<double>(device, 2);
  CHECK_THROWS_AS(a.multiply(1, x, 0, y, Operation::transpose), InvalidArgument);
  CHECK_THROWS_WITH(a.multiply(1, x, 0, x.span().first(2)), ContainsSubstring("overlap"));
  CHECK_THROWS_WITH(a.converted({Format::sell, Engine::cusparse}), ContainsSubstring("cuSPARSE"));
  CHECK_THROWS_WITH(Matrix<double>::borrow(device, a.to_csr().view(), {Format::ell}),
                    ContainsSubstring("stays csr"));
}

TEST_CASE("2^31 entries or rows are refused by name, before any is read") {
  const Device device = GENERATE(all_devices());
  constexpr Index too_many = Index{1} << 31;
  const auto offsets = upload(device, std::vector<std::int64_t>{0, too_many});
  const auto value = zeros<float>(device, 1);
  const sparse::CsrView<float, std::int64_t> csr{
      1, 1, offsets, {offsets.data(), too_many, device.space()}, {value.data(), too_many, device.space()}};
  CHECK_THROWS_WITH(Matrix<float>::borrow(device, csr), ContainsSubstring("2147483648 entries is too large"));
  CHECK_THROWS_WITH(Matrix<float>(device, csr), ContainsSubstring("2^31 - 1"));
  CHECK_THROWS_WITH(Matrix<float>(device, triplets_of(too_many, 1, {})), ContainsSubstring("2^31 - 1"));
}

}  // namespace
}  // namespace gridkeel::testing

#include <algorithm>
#include <random>

#include "cusparse_peer.hpp"
#include "gridkeel/core/detail/execution.hpp"
#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/reference/compare.hpp"
#include "gridkeel/reference/sparse.hpp"
#include "gridkeel/solvers/cg.hpp"
#include "gridkeel/sparse/generators.hpp"
#include "gridkeel/sparse/preconditioners.hpp"
#include "harness.hpp"
#include "random_values.hpp"

namespace gridkeel::bench {
namespace {

using sparse::Format;
using sparse::Matrix;
using sparse::Triplets;

void require_gpu(const Device& device) {
  if (device.backend() != Backend::cuda)
    throw Unavailable("this workload is timed against cuSPARSE, on a GPU");
}

/// Like an unstructured mesh in a good order: 24 to 30 entries a row, anywhere within 2000 of the diagonal.
Triplets banded_matrix(int rows) {
  constexpr int reach = 2000;
  std::vector<std::int32_t> row_indices;
  std::vector<std::int32_t> column_indices;
  std::vector<double> values;
  std::minstd_rand random(3);
  for (int row = 0; row < rows; ++row) {
    for (auto k = 24 + random() % 7; k > 0; --k) {
      row_indices.push_back(row);
      column_indices.push_back(
          std::clamp(row - reach + static_cast<int>(random() % (2 * reach + 1)), 0, rows - 1));
      values.push_back(static_cast<double>(random()) / std::minstd_rand::max() - 0.5);
    }
  }
  return {rows, rows, std::move(row_indices), std::move(column_indices), std::move(values)};
}

/// The reference's product for the last vector, on every 61st row.
template <class T>
class ProductCheck {
 public:
  ProductCheck(const Device& device, const Triplets& triplets, Span<const T> x) : rows_(triplets.rows) {
    reference::SparseMatrix some_rows{detail::ceil_div(rows_, stride), triplets.columns};
    for (Index k = 0; k < triplets.size(); ++k) {
      if (triplets.row_indices[k] % stride != 0) continue;
      some_rows.entries.push_back(
          {triplets.row_indices[k] / stride, triplets.column_indices[k], triplets.values[k]});
    }
    expected_ = reference::multiply(some_rows, reference::to_vector(last(device, x, triplets.columns)));
  }

  double error(const Device& device, Span<T> y, const std::function<void()>& product) const {
    fill(device, NAN, y);
    product();
    const std::vector<T> all = last(device, y, rows_);
    reference::Vector sampled(expected_.size());
    for (Index i = 0; i < std::ssize(sampled); ++i) sampled[i] = all[i * stride];
    return reference::relative_error(sampled, expected_);
  }

 private:
  static constexpr int stride = 61;
  static std::vector<T> last(const Device& device, Span<const T> vectors, Index length) {
    return download(device, vectors.subspan(vectors.size() - length, length));
  }

  Index rows_;
  reference::Vector expected_;
};

template <class T>
Measurement measure_spmv(const Device& device, const Triplets& triplets, Index vectors = 1) {
  require_gpu(device);
  const detail::DeviceScope scope(device);
  const Matrix<T> a(device, triplets);
  const auto csr = a.to_csr();
  const Buffer<T> x = random_reals<T>(device, vectors * a.columns());
  Buffer<T> y(device, vectors * a.rows());
  const ProductCheck<T> check(device, triplets, x);
  Measurement result{.unit = "x", .details = {{"format", to_string(a.format())}}};
  const auto measure = [&](const std::function<void()>& product) {
    const double error = check.error(device, y, product);
    if (!(error <= result.error)) result.error = error;
    return product_ms(device, product);
  };
  const auto ours = [&](const Matrix<T>& matrix) { return measure([&] { matrix.apply(x, y); }); };
  const double ms = ours(a);
  const auto peers = cusparse_products<T>(device, csr.view(), x, y);
  const double peer_ms = std::min(peers.front().ms, measure(peers.front().run));
  const auto best_in = [&](const char* format) {
    return std::ranges::find_if(peers, [&](const auto& peer) { return peer.name.starts_with(format); })->ms;
  };
  result.value = peer_ms / ms;
  result.details.update(
      {{"ms", ms},
       {"cusparse_ms", peer_ms},
       {"cusparse_best", peers.front().name},
       {"borrowed_ms", ours(Matrix<T>::borrow(device, csr.view()))},
       {"cusparse_csr_ms", best_in("csr")},
       {"coo_ms", ours({device, csr.view(), {Format::coo}})},
       {"cusparse_coo_ms", best_in("coo")},
       {"hyb_ms", ours({device, csr.view(), {Format::hyb}})},
       {"build_ms", time_ms(device, [&] { const Matrix<T> copy(device, csr.view()); }, 0)}});
  return result;
}

// The error is against the composed CG's solution after the short run.
Measurement measure_cg(const Device& device, const GridShape& shape, bool in_microseconds) {
  require_gpu(device);
  constexpr Index short_run = 20;
  constexpr Index long_run = 140;
  const detail::DeviceScope scope(device);
  const Matrix<double> a(device, sparse::stencil_matrix(shape, {.seed = 1}));
  const auto csr = a.to_csr();
  const Buffer<double> b = random_reals<double>(device, a.rows());
  Buffer<double> x(device, a.rows());
  const auto slope = [&](const std::function<void(Index)>& solve) {
    const double ms = time_ms(device, [&] { solve(long_run); }) - time_ms(device, [&] { solve(short_run); });
    return ms / (long_run - short_run) * (in_microseconds ? 1000 : 1);
  };
  const auto ours = [&](solvers::CgPlan<double> plan) {
    return slope([&](Index steps) {
      set_zero(device, x);
      const auto report = plan.solve(b, x, {.tolerance = 0, .max_iterations = steps});
      if (report.iterations != steps) throw Error("CG stopped early, so its time says nothing");
    });
  };
  const auto composed = composed_cg(device, csr.view(), b, x);
  const double composed_time = slope(composed);
  composed(short_run);
  const std::vector<double> expected = download(x);
  set_zero(device, x);
  (void)solvers::cg(device, a, b, x, {.tolerance = 0, .max_iterations = short_run});
  const double error = reference::relative_error(download(x), expected);

  const sparse::Jacobi jacobi(a);
  const std::string unit = in_microseconds ? "us" : "ms";
  return {ours(solvers::CgPlan(a)),
          unit,
          error,
          {{"cusparse_and_cublas_" + unit, composed_time}, {"jacobi_" + unit, ours({a, jacobi})}}};
}

Triplets stencil(const GridShape& shape) { return sparse::stencil_matrix(shape, {.seed = 1}); }
Triplets rmat(bool scramble) { return sparse::rmat_matrix(22, 16, {.scramble = scramble, .weighted = true}); }

}  // namespace

std::vector<Workload> sparse_workloads() {
  const GridShape large(256, 256, 256);
  const GridShape awkward(217, 181, 93);
  const GridShape small(32, 32, 32);
  return {
      {"spmv.regular", 1e-13, [=](const Device& on) { return measure_spmv<double>(on, stencil(large)); }},
      {"spmv.regular.awkward", 1e-13,
       [=](const Device& on) { return measure_spmv<double>(on, stencil(awkward)); }},
      {"spmv.regular.small", 1e-13,
       [=](const Device& on) { return measure_spmv<double>(on, stencil(small)); }},
      {"spmv.regular.float", 1e-5, [=](const Device& on) { return measure_spmv<float>(on, stencil(large)); }},
      {"spmv.regular.several", 1e-13,
       [=](const Device& on) { return measure_spmv<double>(on, stencil(awkward), 7); }},
      {"spmv.banded", 1e-13,
       [](const Device& on) { return measure_spmv<double>(on, banded_matrix(1'500'000)); }},
      {"spmv.skewed", 1e-13, [](const Device& on) { return measure_spmv<double>(on, rmat(true)); }},
      {"spmv.skewed.ordered", 1e-13, [](const Device& on) { return measure_spmv<double>(on, rmat(false)); }},
      {"spmv.skewed.several", 1e-13,
       [](const Device& on) { return measure_spmv<double>(on, rmat(true), 7); }},
      {"cg.large", 1e-11, [=](const Device& on) { return measure_cg(on, large, false); }},
      {"cg.large.awkward", 1e-11, [=](const Device& on) { return measure_cg(on, awkward, false); }},
      {"cg.small", 1e-11, [=](const Device& on) { return measure_cg(on, small, true); }},
      {"cg.small.awkward", 1e-11, [](const Device& on) { return measure_cg(on, {37, 29, 31}, true); }}};
}

}  // namespace gridkeel::bench

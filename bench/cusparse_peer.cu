#include "cusparse_peer.hpp"

#include <cublas_v2.h>

#include <algorithm>

#include "cuda/cusparse.hpp"
#include "primitives.cuh"
#include "timing.hpp"

namespace gridkeel::bench {
namespace {

namespace cusparse = sparse::cusparse;
using Indices = Buffer<std::int32_t>;

/// A matrix as cuSPARSE sees it, with the arrays that CSR does not have already.
template <class T>
struct PeerMatrix {
  cusparse::Handle handle;
  cusparse::Matrix matrix;
  Indices offsets, indices;
  Buffer<T> values;
  Buffer<std::byte> work;
};

struct RowOfEntry {
  Span<const std::int32_t> offsets;
  GK_HD Index operator()(Index k) const {
    return sparse::lower_bound(offsets.data(), 0, offsets.size(), k + 1) - 1;
  }
};

struct SliceSlots {
  Span<const std::int32_t> offsets;
  Index height;

  GK_HD Index operator()(Index slice) const {
    Index longest = 0;
    for (Index row = slice * height; row < detail::smaller((slice + 1) * height, offsets.size() - 1); ++row) {
      longest = detail::larger<Index>(longest, offsets[row + 1] - offsets[row]);
    }
    return longest * height;
  }
};

template <class T>
struct FillSlicedRow {
  sparse::CsrView<T> csr;
  Index height;
  Span<const Index> starts;
  Span<std::int32_t> columns;
  Span<T> values;

  GK_HD void operator()(Index row) const {
    Index k = csr.row_offsets[detail::smaller(row, csr.rows)];
    const Index end = csr.row_offsets[detail::smaller(row + 1, csr.rows)];
    for (Index slot = starts[row / height] + row % height; slot < starts[row / height + 1];
         slot += height, ++k) {
      columns[slot] = k < end ? csr.column_indices[k] : -1;
      values[slot] = k < end ? csr.values[k] : T(0);
    }
  }
};

template <class T>
class Candidates {
 public:
  Candidates(Device device, const sparse::CsrView<T>& csr, Span<const T> x, Span<T> y)
      : device_(std::move(device)), csr_(csr), x_(x), y_(y), count_(x.size() / csr.columns) {}

  std::vector<PeerProduct> all() {
    add_spmv("csr 1", as_csr(), CUSPARSE_SPMV_CSR_ALG1);
    add_spmv("csr 2", as_csr(), CUSPARSE_SPMV_CSR_ALG2);
    add_spmv("coo 1", as_coo(), CUSPARSE_SPMV_COO_ALG1);
    add_spmv("coo 2", as_coo(), CUSPARSE_SPMV_COO_ALG2);
#if CUSPARSE_VERSION >= 12100
    for (const Index height : {32, 256}) {
      if (auto sliced = as_sliced_ell(height))
        add_spmv("sell " + std::to_string(height), sliced, CUSPARSE_SPMV_SELL_ALG1);
    }
#endif
    if (count_ > 1) {
      add_spmm("csr mm 1", as_csr(), CUSPARSE_SPMM_CSR_ALG1);
      add_spmm("csr mm 2", as_csr(), CUSPARSE_SPMM_CSR_ALG2);
      add_spmm("csr mm 3", as_csr(), CUSPARSE_SPMM_CSR_ALG3);
    }
    std::sort(products_.begin(), products_.end(), [](const auto& a, const auto& b) { return a.ms < b.ms; });
    return products_;
  }

 private:
  using Peer = std::shared_ptr<PeerMatrix<T>>;
  static constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

  Peer blank() const {
    return std::make_shared<PeerMatrix<T>>(PeerMatrix<T>{cusparse::make_handle(device_)});
  }

  Peer as_csr() const {
    const Peer peer = blank();
    peer->matrix = cusparse::describe(csr_);
    return peer;
  }

  Peer as_coo() const {
    const Peer peer = blank();
    peer->indices = sparse::tabulate<std::int32_t>(device_, csr_.values.size(), RowOfEntry{csr_.row_offsets});
    peer->matrix = cusparse::describe(
        sparse::CooView<T>{csr_.rows, csr_.columns, peer->indices, csr_.column_indices, csr_.values});
    return peer;
  }

#if CUSPARSE_VERSION >= 12100
  /// Null if it would be mostly padding.
  Peer as_sliced_ell(Index height) const {
    const Index slices = detail::ceil_div(csr_.rows, height);
    const auto starts = sparse::lay_end_to_end(device_, slices, SliceSlots{csr_.row_offsets, height});
    if (starts.total > 4 * csr_.values.size()) return nullptr;
    const Peer peer = blank();
    peer->offsets = sparse::converted_copy<std::int32_t>(device_, starts.places.span());
    peer->indices = Indices(device_, starts.total);
    peer->values = Buffer<T>(device_, starts.total);
    for_each(device_, slices * height,
             FillSlicedRow<T>{csr_, height, starts.places, peer->indices, peer->values});
    peer->matrix = cusparse::make<cusparse::Matrix>(
        cusparseCreateSlicedEll, csr_.rows, csr_.columns, csr_.values.size(), starts.total, height,
        peer->offsets.data(), peer->indices.data(), peer->values.data(), CUSPARSE_INDEX_32I,
        CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, cusparse::value_type<T>);
    return peer;
  }
#endif

  void add_spmv(const std::string& name, const Peer& peer, cusparseSpMVAlg_t algorithm) {
    const auto call = [peer, algorithm, csr = csr_, x = x_, y = y_](auto function, Index i, auto last) {
      const T one(1);
      const T zero(0);
      cusparse::check(function(peer->handle.get(), plain, &one, peer->matrix.get(),
                               cusparse::describe(x.subspan(i * csr.columns, csr.columns)).get(), &zero,
                               cusparse::describe(y.subspan(i * csr.rows, csr.rows)).get(),
                               cusparse::value_type<T>, algorithm, last),
                      "multiplying");
    };
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, 0, &bytes);
    peer->work = Buffer<std::byte>(device_, static_cast<Index>(bytes) + 1);
#if CUSPARSE_VERSION >= 12300
    call(cusparseSpMV_preprocess, 0, peer->work.data());
#endif
    add(name, [peer, call, count = count_] {
      for (Index i = 0; i < count; ++i) call(cusparseSpMV, i, peer->work.data());
    });
  }

  void add_spmm(const std::string& name, const Peer& peer, cusparseSpMMAlg_t algorithm) {
    const auto call = [peer, algorithm, count = count_, x = x_, y = y_](auto function, auto last) {
      const auto dense = [&](auto vectors) {
        const Index length = vectors.size() / count;
        return cusparse::make<cusparse::Owner<cusparseDnMatDescr_t, cusparseDestroyDnMat>>(
            cusparseCreateDnMat, length, count, length, cusparse::address(vectors), cusparse::value_type<T>,
            CUSPARSE_ORDER_COL);
      };
      const T one(1);
      const T zero(0);
      cusparse::check(function(peer->handle.get(), plain, plain, &one, peer->matrix.get(), dense(x).get(),
                               &zero, dense(y).get(), cusparse::value_type<T>, algorithm, last),
                      "multiplying several vectors");
    };
    std::size_t bytes = 0;
    call(cusparseSpMM_bufferSize, &bytes);
    peer->work = Buffer<std::byte>(device_, static_cast<Index>(bytes) + 1);
    call(cusparseSpMM_preprocess, peer->work.data());
    add(name, [peer, call] { call(cusparseSpMM, peer->work.data()); });
  }

  void add(const std::string& name, const std::function<void()>& run) {
    products_.push_back({name, product_ms(device_, run), run});
  }

  Device device_;
  sparse::CsrView<T> csr_;
  Span<const T> x_;
  Span<T> y_;
  Index count_;
  std::vector<PeerProduct> products_;
};

void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw DeviceError(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

}  // namespace

double product_ms(const Device& device, const std::function<void()>& product) {
  constexpr int in_a_row = 8;
  return time_ms(
             device,
             [&] {
               for (int i = 0; i < in_a_row; ++i) product();
             },
             25) /
         in_a_row;
}

template <class T>
std::vector<PeerProduct> cusparse_products(const Device& device, const sparse::CsrView<T>& csr,
                                           Span<const T> x, Span<T> y) {
  return Candidates<T>(device, csr, x, y).all();
}

template std::vector<PeerProduct> cusparse_products(const Device&, const sparse::CsrView<float>&,
                                                    Span<const float>, Span<float>);
template std::vector<PeerProduct> cusparse_products(const Device&, const sparse::CsrView<double>&,
                                                    Span<const double>, Span<double>);

std::function<void(Index)> composed_cg(const Device& device, const sparse::CsrView<double>& csr,
                                       Span<const double> b, Span<double> x) {
  const auto n = static_cast<int>(csr.rows);
  const auto vectors = std::make_shared<Buffer<double>>(device, 3 * csr.rows);
  const Span<double> r = vectors->span().first(n);
  const Span<double> p = vectors->span().subspan(n, n);
  const Span<double> q = vectors->span().subspan(2 * csr.rows, n);
  copy(device, b, p);
  const auto product = cusparse_products<double>(device, csr, p, q).front().run;
  cublasHandle_t blas = nullptr;
  check_cublas(cublasCreate(&blas));
  const std::shared_ptr<cublasContext> owner(blas, cublasDestroy);
  check_cublas(cublasSetStream(blas, device.stream()));

  return [device, n, b, x, r, p, q, product, blas, owner, vectors](Index steps) {
    const auto dot = [&](Span<double> u, Span<double> v) {
      double result = 0;
      check_cublas(cublasDdot(blas, n, u.data(), 1, v.data(), 1, &result));
      return result;
    };
    const auto add = [&](double factor, Span<double> from, Span<double> to) {
      check_cublas(cublasDaxpy(blas, n, &factor, from.data(), 1, to.data(), 1));
    };
    set_zero(device, x);
    copy(device, b, r);
    copy(device, b, p);
    for (double rr = dot(r, r); steps > 0; --steps) {
      product();
      const double alpha = rr / dot(p, q);
      add(alpha, p, x);
      add(-alpha, q, r);
      const double before = std::exchange(rr, dot(r, r));
      const double beta = rr / before;
      check_cublas(cublasDscal(blas, n, &beta, p.data(), 1));
      add(1, r, p);
    }
  };
}

}  // namespace gridkeel::bench

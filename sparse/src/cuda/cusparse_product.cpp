#include "cuda/cusparse.hpp"
#include "formats/gpu_product.hpp"
#include "gridkeel/core/detail/execution.hpp"
#include "instantiate.hpp"

namespace gridkeel::sparse {
namespace {

template <class T>
class CusparseProduct final : public GpuProduct<T> {
 public:
  template <class View>
  CusparseProduct(const Device& device, const View& view, cusparseSpMVAlg_t algorithm)
      : device_(device), algorithm_(algorithm) {
    const detail::DeviceScope scope(device);
    handle_ = cusparse::make_handle(device);
    matrix_ = cusparse::describe(view);
    Buffer<T> x(device, view.columns);
    Buffer<T> y(device, view.rows);
    const Product<T> example{T(1), x, T(1), y};
    std::size_t work_bytes = 0;
    call(cusparseSpMV_bufferSize, example, &work_bytes);
    work_ = Buffer<std::byte>(device, static_cast<Index>(work_bytes) + 1);
#if CUSPARSE_VERSION >= 12300
    call(cusparseSpMV_preprocess, example, work_.data());
#endif
  }

  void multiply(const Product<T>& product) const override {
    const detail::DeviceScope scope(device_);
    // cuSPARSE does not promise to leave y unread.
    if (product.beta == T(0)) set_zero(device_, product.y);
    for (Index i = 0; i < product.count; ++i) call(cusparseSpMV, product.part(i), work_.data());
  }
  Index bytes() const override { return work_.size(); }

 private:
  template <class Function, class Last>
  void call(Function function, const Product<T>& product, Last last) const {
    cusparse::check(function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &product.alpha, matrix_.get(),
                             cusparse::describe(product.x).get(), &product.beta,
                             cusparse::describe(product.y).get(), cusparse::value_type<T>, algorithm_, last),
                    "multiplying");
  }

  Device device_;
  cusparseSpMVAlg_t algorithm_;
  cusparse::Handle handle_;
  cusparse::Matrix matrix_;
  mutable Buffer<std::byte> work_;
};

}  // namespace

// The second algorithm of each format is the one that gives the same bits on every run.
template <class T, class Int>
GpuProductPointer<T> make_cusparse_product(const Device& device, const CsrView<T, Int>& csr) {
  return std::make_unique<CusparseProduct<T>>(device, csr, CUSPARSE_SPMV_CSR_ALG2);
}

template <class T>
GpuProductPointer<T> make_cusparse_product(const Device& device, const CooView<T>& coo) {
  return std::make_unique<CusparseProduct<T>>(device, coo, CUSPARSE_SPMV_COO_ALG2);
}

#define GK_INSTANTIATE(T)                                                                              \
  template GpuProductPointer<T> make_cusparse_product(const Device&, const CsrView<T, std::int32_t>&); \
  template GpuProductPointer<T> make_cusparse_product(const Device&, const CsrView<T, std::int64_t>&); \
  template GpuProductPointer<T> make_cusparse_product(const Device&, const CooView<T>&)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

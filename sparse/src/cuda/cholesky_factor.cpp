#include "preconditioners/cholesky_factor.hpp"

#include <array>
#include <tuple>

#include "cuda/cusparse.hpp"
#include "gridkeel/core/detail/execution.hpp"
#include "instantiate.hpp"

namespace gridkeel::sparse {
namespace {

/// cuSPARSE's name for T, and its functions that size, analyse and factorize.
template <class T>
auto routines() {
  if constexpr (std::is_same_v<T, float>) {
    return std::make_tuple(float{}, cusparseScsric02_bufferSize, cusparseScsric02_analysis, cusparseScsric02);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::make_tuple(double{}, cusparseDcsric02_bufferSize, cusparseDcsric02_analysis,
                           cusparseDcsric02);
  } else if constexpr (std::is_same_v<T, Complex<float>>) {
    return std::make_tuple(cuComplex{}, cusparseCcsric02_bufferSize, cusparseCcsric02_analysis,
                           cusparseCcsric02);
  } else {
    return std::make_tuple(cuDoubleComplex{}, cusparseZcsric02_bufferSize, cusparseZcsric02_analysis,
                           cusparseZcsric02);
  }
}

template <class T>
class CusparseFactor final : public CholeskyFactor<T> {
 public:
  CusparseFactor(const Device& device, CsrArrays<T>& triangle) : device_(device), triangle_(triangle) {
    const detail::DeviceScope scope(device);
    handle_ = cusparse::make_handle(device);
  }

  bool factorize() override {
    using Layout = cusparse::Owner<cusparseMatDescr_t, cusparseDestroyMatDescr>;
    using Analysis = cusparse::Owner<csric02Info_t, cusparseDestroyCsric02Info>;
    const detail::DeviceScope scope(device_);
    const auto layout = cusparse::make<Layout>(cusparseCreateMatDescr);
    const auto analysis = cusparse::make<Analysis>(cusparseCreateCsric02Info);
    const auto functions = routines<T>();
    using Value = std::tuple_element_t<0, decltype(routines<T>())>;
    const auto call = [&](auto function, auto... last) {
      cusparse::check(
          function(handle_.get(), static_cast<int>(triangle_.rows), static_cast<int>(triangle_.values.size()),
                   layout.get(), reinterpret_cast<Value*>(triangle_.values.data()),
                   triangle_.row_offsets.data(), triangle_.column_indices.data(), analysis.get(), last...),
          "factorizing");
    };
    int work_bytes = 0;
    call(std::get<1>(functions), &work_bytes);
    Buffer<std::byte> work(device_, Index{work_bytes} + 1);
    call(std::get<2>(functions), CUSPARSE_SOLVE_POLICY_USE_LEVEL, work.data());
    call(std::get<3>(functions), CUSPARSE_SOLVE_POLICY_USE_LEVEL, work.data());
    int row = 0;
    const cusparseStatus_t status = cusparseXcsric02_zeroPivot(handle_.get(), analysis.get(), &row);
    if (status != CUSPARSE_STATUS_ZERO_PIVOT) cusparse::check(status, "factorizing");
    return status == CUSPARSE_STATUS_SUCCESS;
  }

  void prepare_solves() override {
    const detail::DeviceScope scope(device_);
    matrix_ = cusparse::describe(triangle_.view());
    cusparseFillMode_t lower = CUSPARSE_FILL_MODE_LOWER;
    cusparse::check(cusparseSpMatSetAttribute(matrix_.get(), CUSPARSE_SPMAT_FILL_MODE, &lower, sizeof lower),
                    "describing a triangle");
    between_ = zeros<T>(device_, triangle_.rows);
    Buffer<T> other = zeros<T>(device_, triangle_.rows);
    forward_.operation = CUSPARSE_OPERATION_NON_TRANSPOSE;
    backward_.operation =
        std::is_floating_point_v<T> ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
    for (Sweep* sweep : {&forward_, &backward_}) {
      sweep->plan = cusparse::make<Plan>(cusparseSpSV_createDescr);
      sweep->from = cusparse::describe(between_.span());
      sweep->to = cusparse::describe(other.span());
      std::size_t work_bytes = 0;
      call(cusparseSpSV_bufferSize, *sweep, &work_bytes);
      sweep->work = Buffer<std::byte>(device_, static_cast<Index>(work_bytes) + 1);
      call(cusparseSpSV_analysis, *sweep, sweep->work.data());
    }
  }

  void solve(Span<const T> r, Span<T> z) override {
    const detail::DeviceScope scope(device_);
    substitute(forward_, r, between_);
    substitute(backward_, between_, z);
  }

 private:
  using Plan = cusparse::Owner<cusparseSpSVDescr_t, cusparseSpSV_destroyDescr>;

  struct Sweep {
    cusparseOperation_t operation{};
    cusparse::Vector from, to;
    Buffer<std::byte> work;
    Plan plan;
  };

  template <class Function, class... Last>
  void call(Function function, const Sweep& sweep, Last... last) const {
    const T one(1);
    cusparse::check(
        function(handle_.get(), sweep.operation, &one, matrix_.get(), sweep.from.get(), sweep.to.get(),
                 cusparse::value_type<T>, CUSPARSE_SPSV_ALG_DEFAULT, sweep.plan.get(), last...),
        "solving with a triangle");
  }

  void substitute(const Sweep& sweep, Span<const T> from, Span<T> to) const {
    cusparse::check(cusparseDnVecSetValues(sweep.from.get(), cusparse::address(from)), "naming a vector");
    cusparse::check(cusparseDnVecSetValues(sweep.to.get(), cusparse::address(to)), "naming a vector");
    call(cusparseSpSV_solve, sweep);
  }

  Device device_;
  CsrArrays<T>& triangle_;
  cusparse::Handle handle_;
  cusparse::Matrix matrix_;
  Buffer<T> between_;
  Sweep forward_, backward_;
};

}  // namespace

template <class T>
CholeskyFactorPointer<T> make_cusparse_factor(const Device& device, CsrArrays<T>& triangle) {
  return std::make_unique<CusparseFactor<T>>(device, triangle);
}

#define GK_INSTANTIATE(T) template CholeskyFactorPointer<T> make_cusparse_factor(const Device&, CsrArrays<T>&)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

#include "formats/by_rows.cuh"
#include "formats/gpu_product.hpp"
#include "instantiate.hpp"

namespace gridkeel::sparse {
namespace {

template <class T, class Int>
struct CsrLayout {
  Span<const Int> row_offsets, column_indices;
  Span<const T> values;

  template <class Visitor>
  GK_HD void visit(Index row, const Visitor& visitor) const {
    for (Index k = row_offsets[row], end = row_offsets[row + 1]; k < end; ++k) visitor(column_indices[k], k);
  }
};

/// Owns nothing but its kernels' plan.
template <class T, class Int>
class BorrowedCsr : public StorageByRows<T, CsrLayout<T, Int>> {
  using Base = StorageByRows<T, CsrLayout<T, Int>>;

 public:
  BorrowedCsr(const Device& device, const CsrView<T, Int>& csr, Engine engine)
      : Base(device, csr.rows), csr_(csr), gpu_(make_gpu_product(device, csr, engine == Engine::cusparse)) {}

  void multiply(const Product<T>& product) const override {
    gpu_ ? gpu_->multiply(product) : Base::multiply(product);
  }
  bool multiply_with_energy(Span<const T> x, Span<T> y, double* energy) const override {
    return !gpu_ && Base::multiply_with_energy(x, y, energy);
  }
  Index bytes() const override { return gpu_ ? gpu_->bytes() : 0; }

 private:
  CsrLayout<T, Int> layout() const override { return {csr_.row_offsets, csr_.column_indices, csr_.values}; }

  CsrView<T, Int> csr_;
  GpuProductPointer<T> gpu_;
};

template <class T>
class OwnedCsr final : public BorrowedCsr<T, std::int32_t> {
  using Base = BorrowedCsr<T, std::int32_t>;

 public:
  OwnedCsr(const Device& device, CsrArrays<T> arrays, Engine engine)
      : Base(device, arrays.view(), engine), arrays_(std::move(arrays)) {}

  void write_values(const GivenValues<T>& given) override {
    for_each(this->device_, arrays_.values.size(), Tabulate<GivenValues<T>, T>{given, arrays_.values});
  }
  Index bytes() const override {
    return Base::bytes() + bytes_of(arrays_.row_offsets, arrays_.column_indices, arrays_.values);
  }

 private:
  CsrArrays<T> arrays_;
};

}  // namespace

template <class T>
StoragePointer<T> make_csr(const Device& device, Pattern& pattern, Engine engine) {
  Buffer<T> values(device, pattern.entries());
  return std::make_unique<OwnedCsr<T>>(
      device,
      CsrArrays<T>{pattern.rows, pattern.columns, std::move(pattern.row_offsets),
                   std::move(pattern.column_indices), std::move(values)},
      engine);
}

template <class T, class Int>
StoragePointer<T> make_borrowed_csr(const Device& device, const CsrView<T, Int>& csr, Engine engine) {
  return std::make_unique<BorrowedCsr<T, Int>>(device, csr, engine);
}

#define GK_INSTANTIATE(T)                                                                               \
  template StoragePointer<T> make_csr<T>(const Device&, Pattern&, Engine);                              \
  template StoragePointer<T> make_borrowed_csr(const Device&, const CsrView<T, std::int32_t>&, Engine); \
  template StoragePointer<T> make_borrowed_csr(const Device&, const CsrView<T, std::int64_t>&, Engine)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

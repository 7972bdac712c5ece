#include "formats/by_rows.cuh"
#include "formats/gpu_product.hpp"
#include "instantiate.hpp"

namespace gridkeel::sparse {
namespace {

template <class T, class Int>
struct CsrLayout {
  Span<const Int> row_offsets, column_indices;
  Span<const T> values;
  /// If not empty, what the column indices stand for.
  Span<const std::uint32_t> original_columns;

  template <class Visitor>
  GK_HD void visit(Index row, const Visitor& visitor) const {
    for (Index k = row_offsets[row], end = row_offsets[row + 1]; k < end; ++k) {
      const Index column = column_indices[k];
      visitor(original_columns.empty() ? column : Index{original_columns[column]}, k);
    }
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
    if (gpu_) return gpu_->multiply(product);
    this->multiply_rows(BorrowedCsr::layout(), product);
  }
  bool multiply_with_energy(Span<const T> x, Span<T> y, double* energy) const override {
    return !gpu_ && Base::multiply_with_energy(x, y, energy);
  }
  Index bytes() const override { return gpu_ ? gpu_->bytes() : 0; }

 protected:
  CsrLayout<T, Int> layout() const override { return {csr_.row_offsets, csr_.column_indices, csr_.values}; }

 private:
  CsrView<T, Int> csr_;
  std::unique_ptr<GpuProduct<T>> gpu_;
};

template <class T>
class OwnedCsr final : public BorrowedCsr<T, std::int32_t> {
  using Base = BorrowedCsr<T, std::int32_t>;

 public:
  OwnedCsr(const Device& device, CsrArrays<T> arrays, Engine engine, Buffer<std::uint32_t> original_columns)
      : Base(device, arrays.view(), engine),
        arrays_(std::move(arrays)),
        original_columns_(std::move(original_columns)),
        gathered_x_(device, original_columns_.size()) {}

  void multiply(const Product<T>& product) const override {
    if (original_columns_.empty()) return Base::multiply(product);
    for (Index i = 0; i < product.count; ++i) {
      Product<T> one = product.part(i);
      for_each(this->device_, gathered_x_.size(),
               Tabulate<Gathered<T, std::uint32_t>, T>{{one.x, original_columns_}, gathered_x_});
      one.x = gathered_x_;
      Base::multiply(one);
    }
  }
  bool multiply_with_energy(Span<const T> x, Span<T> y, double* energy) const override {
    return original_columns_.empty() && Base::multiply_with_energy(x, y, energy);
  }
  void write_values(const GivenValues<T>& given) override {
    for_each(this->device_, arrays_.values.size(), Tabulate<GivenValues<T>, T>{given, arrays_.values});
  }
  Index bytes() const override {
    return Base::bytes() + bytes_of(arrays_.row_offsets, arrays_.column_indices, arrays_.values,
                                    original_columns_, gathered_x_);
  }

 private:
  CsrLayout<T, std::int32_t> layout() const override {
    return {arrays_.row_offsets, arrays_.column_indices, arrays_.values, original_columns_};
  }

  CsrArrays<T> arrays_;
  Buffer<std::uint32_t> original_columns_;
  mutable Buffer<T> gathered_x_;
};

}  // namespace

template <class T>
StoragePointer<T> make_csr(const Device& device, Pattern& pattern, Engine engine,
                           Buffer<std::uint32_t> original_columns) {
  Buffer<T> values(device, pattern.entries());
  return std::make_unique<OwnedCsr<T>>(
      device,
      CsrArrays<T>{pattern.rows, pattern.columns, std::move(pattern.row_offsets),
                   std::move(pattern.column_indices), std::move(values)},
      engine, std::move(original_columns));
}

template <class T, class Int>
StoragePointer<T> make_borrowed_csr(const Device& device, const CsrView<T, Int>& csr, Engine engine) {
  return std::make_unique<BorrowedCsr<T, Int>>(device, csr, engine);
}

#define GK_INSTANTIATE(T)                                                                               \
  template StoragePointer<T> make_csr<T>(const Device&, Pattern&, Engine, Buffer<std::uint32_t>);       \
  template StoragePointer<T> make_borrowed_csr(const Device&, const CsrView<T, std::int32_t>&, Engine); \
  template StoragePointer<T> make_borrowed_csr(const Device&, const CsrView<T, std::int64_t>&, Engine)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

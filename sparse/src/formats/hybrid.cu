// ELL, COO and their hybrid. Entry j of row i, for j below the width, has the slot j * pitch + i, so that
// neighbouring threads read neighbouring slots. The rest follow as COO, sorted by row. Padding is never read.

#include "formats/by_rows.cuh"
#include "formats/gpu_product.hpp"
#include "instantiate.hpp"

namespace gridkeel::sparse {
namespace {

template <class T>
struct HybridLayout {
  Index width, pitch;
  Span<const std::int32_t> row_offsets, column_indices;
  Span<const T> values;
  /// Where each row starts in the COO part; empty to leave that out.
  Span<const std::int32_t> overflow_offsets;

  template <class Visitor>
  GK_HD void visit(Index row, const Visitor& visitor) const {
    const int length = detail::smaller(row_offsets[row + 1] - row_offsets[row], static_cast<int>(width));
    for (int j = 0; j < length; ++j) visitor(column_indices[j * pitch + row], j * pitch + row);
    if (overflow_offsets.empty()) return;
    const Index end = width * pitch + overflow_offsets[row + 1];
    for (Index slot = width * pitch + overflow_offsets[row]; slot < end; ++slot)
      visitor(column_indices[slot], slot);
  }
};

struct Overflow {
  Span<const std::int32_t> row_offsets;
  Index width;
  GK_HD Index operator()(Index row) const {
    return detail::larger<Index>(row_offsets[row + 1] - row_offsets[row] - width, 0);
  }
};

template <class T>
struct PlaceColumns {
  HybridLayout<T> layout;
  Span<const std::int32_t> from;
  Span<std::int32_t> to;

  GK_HD void operator()(Index row) const {
    Index entry = layout.row_offsets[row];
    layout.visit(row, [&](Index /*column*/, Index slot) { to[slot] = from[entry++]; });
  }
};

template <class T>
class Hybrid final : public StorageByRows<T, HybridLayout<T>> {
  using Base = StorageByRows<T, HybridLayout<T>>;

 public:
  Hybrid(const Device& device, Pattern& pattern, Engine engine, Index width)
      : Base(device, pattern.rows),
        width_(width),
        pitch_(detail::ceil_div(pattern.rows, 32) * 32),
        row_offsets_(std::move(pattern.row_offsets)) {
    const Starts overflow = lay_end_to_end(device, pattern.rows, Overflow{row_offsets_, width});
    if (overflow.total > 0) {
      overflow_offsets_ = converted_copy<std::int32_t>(device, overflow.places.span());
      overflow_rows_ = rows_of_entries<std::int32_t>(device, overflow_offsets_, overflow.total);
    }
    const Index padded = width_ * pitch_;
    this->values_ = Buffer<T>(device, padded + overflow.total);
    column_indices_ = zeros<std::int32_t>(device, padded + overflow.total);
    for_each(device, pattern.rows, PlaceColumns<T>{layout(), pattern.column_indices, column_indices_},
             by_rows);

    const CooView<T> coo{
        pattern.rows, pattern.columns,
        wrap(device, reinterpret_cast<const std::int32_t*>(overflow_rows_.data()), overflow.total),
        column_indices_.span().subspan(padded, overflow.total),
        this->values_.span().subspan(padded, overflow.total)};
    gpu_overflow_ = make_gpu_product(device, coo, engine == Engine::cusparse);
  }

  void multiply(const Product<T>& product) const override {
    if (!gpu_overflow_) return Base::multiply(product);
    if (width_ == 0) return gpu_overflow_->multiply(product);
    HybridLayout<T> padded_part = layout();
    padded_part.overflow_offsets = {};
    this->multiply_rows(padded_part, product);
    gpu_overflow_->multiply({product.alpha, product.x, T(1), product.y, product.count});
  }
  bool multiply_with_energy(Span<const T> x, Span<T> y, double* energy) const override {
    return !gpu_overflow_ && Base::multiply_with_energy(x, y, energy);
  }
  Index bytes() const override {
    return bytes_of(this->values_, row_offsets_, column_indices_, overflow_offsets_, overflow_rows_) +
           (gpu_overflow_ ? gpu_overflow_->bytes() : 0);
  }

 private:
  HybridLayout<T> layout() const override {
    return {width_, pitch_, row_offsets_, column_indices_, this->values_, overflow_offsets_};
  }

  Index width_, pitch_;
  Buffer<std::int32_t> row_offsets_, column_indices_, overflow_offsets_;
  Buffer<std::uint32_t> overflow_rows_;
  GpuProductPointer<T> gpu_overflow_;
};

}  // namespace

template <class T>
StoragePointer<T> make_hybrid(const Device& device, Pattern& pattern, Engine engine, Index width) {
  return std::make_unique<Hybrid<T>>(device, pattern, engine, width);
}

#define GK_INSTANTIATE(T) template StoragePointer<T> make_hybrid<T>(const Device&, Pattern&, Engine, Index)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

#include "formats/sliced_ell.hpp"

#include "formats/by_rows.cuh"
#include "instantiate.hpp"

namespace gridkeel::sparse {
namespace {

/// Deals the entries of one slice into strips.
class StripMaker {
 public:
  GK_HD StripMaker(Span<const std::int32_t> row_offsets, Span<const std::int32_t> columns, Index slice)
      : columns_(columns) {
    const Index rows = row_offsets.size() - 1;
    for (int lane = 0; lane < slice_rows; ++lane) {
      next_[lane] = row_offsets[detail::smaller(slice * slice_rows + lane, rows)];
      end_[lane] = row_offsets[detail::smaller(slice * slice_rows + lane + 1, rows)];
    }
  }

  /// Takes the next entry of each row, or only those on the leftmost diagonal, and calls
  /// take(lane, offset) for each. A strip with no lanes is the end.
  template <class Take>
  GK_HD Strip next(bool one_diagonal, const Take& take) {
    Index base = max_size;
    for (int lane = 0; lane < slice_rows; ++lane) {
      if (next_[lane] < end_[lane]) base = detail::smaller(base, diagonal(lane));
    }
    Strip strip{static_cast<std::uint32_t>(base), 0};
    for (int lane = 0; lane < slice_rows; ++lane) {
      if (next_[lane] == end_[lane] || (one_diagonal && diagonal(lane) != base)) continue;
      take(lane, static_cast<std::uint32_t>(diagonal(lane) - base));
      strip.lanes |= 1U << lane;
      ++next_[lane];
    }
    return strip;
  }

 private:
  GK_HD Index diagonal(int lane) const { return Index{columns_[next_[lane]]} - lane; }

  Span<const std::int32_t> columns_;
  std::int32_t next_[slice_rows], end_[slice_rows];
};

/// The way to store a slice that takes the fewest bytes, as yet without its place.
struct DesignSlice {
  Span<const std::int32_t> row_offsets, columns;
  int value_bytes;

  GK_HD Slice operator()(Index slice) const {
    std::uint32_t largest_offset = 0;
    const auto note = [&](int /*lane*/, std::uint32_t offset) {
      largest_offset = detail::larger(largest_offset, offset);
    };
    int strips = 0;
    for (StripMaker maker(row_offsets, columns, slice); maker.next(false, note).lanes != 0;) ++strips;
    const int offset_bytes = largest_offset <= 0xffff ? 2 : 4;

    const Index affordable = Index{strips} * (value_bytes + offset_bytes) / value_bytes;
    int diagonals = 0;
    for (StripMaker maker(row_offsets, columns, slice); maker.next(true, note).lanes != 0;) {
      if (++diagonals > affordable) return {.strips = strips, .offset_bytes = offset_bytes};
    }
    return {.strips = diagonals, .offset_bytes = 0};
  }
};

struct StripCount {
  static constexpr int any = -1;
  Span<const Slice> slices;
  int offset_bytes;

  GK_HD Index operator()(Index i) const {
    return offset_bytes == any || slices[i].offset_bytes == offset_bytes ? slices[i].strips : 0;
  }
};

struct FillSlice {
  Span<const std::int32_t> row_offsets, columns;
  Span<const Index> first_strips, first_narrow, first_wide;
  Span<Slice> slices;
  Span<Strip> strips;
  Span<std::uint16_t> narrow_offsets;
  Span<std::uint32_t> wide_offsets;

  GK_HD void operator()(Index i) const {
    Slice& slice = slices[i];
    slice.first_strip = static_cast<std::uint32_t>(first_strips[i]);
    slice.first_offsets =
        static_cast<std::uint32_t>(slice.offset_bytes == 2 ? first_narrow[i] : first_wide[i]);
    StripMaker maker(row_offsets, columns, i);
    for (Index j = 0; j < slice.strips; ++j) {
      strips[slice.first_strip + j] =
          maker.next(slice.offset_bytes == 0, [&](int lane, std::uint32_t offset) {
            const Index at = (slice.first_offsets + j) * slice_rows + lane;
            if (slice.offset_bytes == 2) narrow_offsets[at] = static_cast<std::uint16_t>(offset);
            if (slice.offset_bytes == 4) wide_offsets[at] = offset;
          });
    }
  }
};

template <class T>
class SlicedEll final : public StorageByRows<T, SlicedEllLayout<T>> {
  using Base = StorageByRows<T, SlicedEllLayout<T>>;

 public:
  SlicedEll(const Device& device, Pattern& pattern)
      : Base(device, pattern.rows), row_offsets_(std::move(pattern.row_offsets)) {
    constexpr LaunchOptions by_slices{.grain = 32};
    const Index count = detail::ceil_div(pattern.rows, slice_rows);
    slices_ = tabulate<Slice>(device, count, DesignSlice{row_offsets_, pattern.column_indices, sizeof(T)},
                              by_slices);
    const Starts all = lay_end_to_end(device, count, StripCount{slices_, StripCount::any});
    const Starts narrow = lay_end_to_end(device, count, StripCount{slices_, 2});
    const Starts wide = lay_end_to_end(device, count, StripCount{slices_, 4});
    this->values_ = zeros<T>(device, all.total * slice_rows);
    strips_ = Buffer<Strip>(device, all.total);
    narrow_offsets_ = zeros<std::uint16_t>(device, narrow.total * slice_rows);
    wide_offsets_ = zeros<std::uint32_t>(device, wide.total * slice_rows);
    for_each(device, count,
             FillSlice{row_offsets_, pattern.column_indices, all.places, narrow.places, wide.places, slices_,
                       strips_, narrow_offsets_, wide_offsets_},
             by_slices);
  }

#if GRIDKEEL_HAS_CUDA
  void multiply(const Product<T>& product) const override {
    if (!this->on_gpu()) return Base::multiply(product);
    multiply_sliced_ell_on_gpu(this->device_, layout(), product, nullptr);
  }
  bool multiply_with_energy(Span<const T> x, Span<T> y, double* energy) const override {
    if (!this->on_gpu()) return Base::multiply_with_energy(x, y, energy);
    multiply_sliced_ell_on_gpu<T>(this->device_, layout(), {T(1), x, T(0), y}, energy);
    return true;
  }
#endif
  Index bytes() const override {
    return bytes_of(this->values_, row_offsets_, slices_, strips_, narrow_offsets_, wide_offsets_);
  }

 private:
  SlicedEllLayout<T> layout() const override {
    return {row_offsets_, slices_, strips_, narrow_offsets_, wide_offsets_, this->values_};
  }

  Buffer<std::int32_t> row_offsets_;
  Buffer<Slice> slices_;
  Buffer<Strip> strips_;
  Buffer<std::uint16_t> narrow_offsets_;
  Buffer<std::uint32_t> wide_offsets_;
};

}  // namespace

template <class T>
StoragePointer<T> make_sliced_ell(const Device& device, Pattern& pattern) {
  return std::make_unique<SlicedEll<T>>(device, pattern);
}

#define GK_INSTANTIATE(T) template StoragePointer<T> make_sliced_ell<T>(const Device&, Pattern&)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

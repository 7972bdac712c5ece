#include "formats/statistics.hpp"

#include "formats/sliced_ell.hpp"
#include "primitives.cuh"

namespace gridkeel::sparse {
namespace {

struct MeasureSlice {
  Span<const std::int32_t> row_offsets;

  GK_HD RowLengths operator()(Index slice) const {
    const Index end = detail::smaller((slice + 1) * slice_rows, row_offsets.size() - 1);
    Index longest = 0;
    for (Index row = slice * slice_rows; row < end; ++row) {
      longest = detail::larger<Index>(longest, row_offsets[row + 1] - row_offsets[row]);
    }
    return {longest, longest * slice_rows};
  }
};

struct JoinLengths {
  GK_HD RowLengths operator()(RowLengths a, RowLengths b) const {
    return {detail::larger(a.longest, b.longest), a.sliced_slots + b.sliced_slots};
  }
};

struct Reaches {
  Span<const std::int32_t> row_offsets;
  Index length;
  GK_HD bool operator()(Index row) const { return row_offsets[row + 1] - row_offsets[row] >= length; }
};

}  // namespace

RowLengths measure_rows(const Device& device, const Pattern& pattern) {
  return transform_reduce(device, detail::ceil_div(pattern.rows, slice_rows), RowLengths{}, JoinLengths{},
                          MeasureSlice{pattern.row_offsets});
}

Index hybrid_width(const Device& device, const Pattern& pattern, Index longest) {
  Index reached = 0;
  for (Index missed = longest + 1; missed - reached > 1;) {
    const Index length = (reached + missed) / 2;
    const Index rows =
        transform_reduce(device, pattern.rows, Index{0}, Plus{}, Reaches{pattern.row_offsets, length});
    (3 * rows >= pattern.rows ? reached : missed) = length;
  }
  return reached;
}

}  // namespace gridkeel::sparse

#include <limits>

#include "core/kernels.hpp"
#include "gridkeel/core/reduce.cuh"

namespace gridkeel::testing {
namespace {

struct MarkItem {
  Span<Index> marks;
  GK_HD Index operator()(Index i) const { return marks[i] += i + 1; }
};

struct MarkCell {
  Index width, height;
  MarkItem mark;
  GK_HD void operator()(Index x, Index y, Index z) const { mark((z * height + y) * width + x); }
};

struct CopyCell {
  View<const Index, 2> from;
  View<Index, 2> to;
  GK_HD void operator()(Index x, Index y, Index /*z*/) const { to(y, x) = from(y, x); }
};

template <class T>
struct Load {
  Span<const T> values;
  GK_HD T operator()(Index i) const { return values[i]; }
};

struct OwnIndex {
  GK_HD Index operator()(Index i) const { return i; }
};

struct SummariseOne {
  Span<const Index> values;
  GK_HD Summary operator()(Index i) const { return {values[i], values[i], values[i]}; }
};

struct MergeSummaries {
  GK_HD Summary operator()(const Summary& a, const Summary& b) const {
    return {a.sum + b.sum, detail::smaller(a.least, b.least), detail::larger(a.greatest, b.greatest)};
  }
};

struct AddTo {
  Span<Index> total;
  GK_HD void operator()(Index sum) const { total[0] += sum; }
};

struct CountStep {
  int limit;
  Span<int> steps, proceed;
  GK_HD void operator()(Index /*i*/) const {
    if (steps[0] == 0 || proceed[0] != 0) proceed[0] = ++steps[0] < limit ? 1 : 0;
  }
};

struct DrawBits {
  std::uint64_t seed, first_item, step;
  Span<RandomBits> bits;
  GK_HD void operator()(Index i) const { bits[i] = philox(seed, first_item + i, step); }
};

struct DrawNormals {
  std::uint64_t seed;
  Span<Complex<double>> values;
  GK_HD void operator()(Index i) const { values[i] = normal_pair(philox(seed, i)); }
};

}  // namespace

void mark_items(const Device& device, Index count, Span<Index> marks, Index grain) {
  for_each(device, count, MarkItem{marks}, {.grain = grain});
}

void mark_cells(const Device& device, const GridShape& shape, Span<Index> marks, Index grain) {
  for_each(device, shape, MarkCell{shape.x(), shape.y(), {marks}}, {.grain = grain});
}

void copy_view(const Device& device, View<const Index, 2> from, View<Index, 2> to) {
  for_each(device, GridShape(to.extent(1), to.extent(0)), CopyCell{from, to});
}

Summary summarise(const Device& device, Span<const Index> values) {
  const Summary nothing{0, std::numeric_limits<Index>::max(), std::numeric_limits<Index>::min()};
  return transform_reduce(device, values.size(), nothing, MergeSummaries{}, SummariseOne{values});
}

float sum_in_float(const Device& device, Span<const float> values) {
  return transform_reduce(device, values.size(), 0.0F, Plus{}, Load<float>{values});
}

float maximum(const Device& device, Span<const float> values) {
  return transform_reduce(device, values.size(), std::numeric_limits<float>::lowest(), Maximum{},
                          Load<float>{values});
}

void mark_and_add_up(const Device& device, Span<Index> marks, Span<Index> total) {
  transform_reduce(device, marks.size(), Index{0}, Plus{}, MarkItem{marks}, AddTo{total});
}

Index sum_of_indices(const Device& device, Index count) {
  return transform_reduce(device, count, Index{0}, Plus{}, OwnIndex{});
}

void count_step(const Device& device, int limit, Span<int> steps, Span<int> proceed) {
  for_each(device, 1, CountStep{limit, steps, proceed});
}

void draw_bits(const Device& device, std::uint64_t seed, std::uint64_t first_item, std::uint64_t step,
               Span<RandomBits> bits) {
  for_each(device, bits.size(), DrawBits{seed, first_item, step, bits});
}

void draw_normals(const Device& device, std::uint64_t seed, Span<Complex<double>> values) {
  for_each(device, values.size(), DrawNormals{seed, values});
}

}  // namespace gridkeel::testing

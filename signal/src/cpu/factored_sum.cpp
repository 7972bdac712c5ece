// FactoredSum on the CPU. A thread forms a row's left factor once, then sums it against a strip of columns at
// a time, with the strip's sums in vector registers.

#include "exact/factored_sum.hpp"

#include <cstring>
#include <vector>

#include "gridkeel/core/detail/execution.hpp"

namespace gridkeel::signal {
namespace {

constexpr Index strip_length = FactoredSum::column_multiple;

/// Two complex numbers as one vector of their parts.
using Pair [[gnu::vector_size(2 * sizeof(Complex<float>))]] = float;
constexpr Index pairs_in_strip = strip_length / 2;

void add_strip(const FactoredSum& sum, const std::vector<Complex<float>>& left, Index row,
               Index first_column) {
  Pair p[pairs_in_strip] = {};
  Pair r[pairs_in_strip] = {};
  for (Index sample = 0; sample < sum.samples; ++sample) {
    for (Index i = 0; i < pairs_in_strip; ++i) {
      Pair e;
      std::memcpy(&e, &sum.table[sample * sum.pitch() + first_column + 2 * i], sizeof e);
      p[i] += left[sample].re * e;
      r[i] += left[sample].im * e;
    }
  }
  for (Index i = 0; i < pairs_in_strip; ++i) {
    sum.add_to_image(row, first_column + 2 * i, {p[i][0], p[i][1]}, {r[i][0], r[i][1]});
    sum.add_to_image(row, first_column + 2 * i + 1, {p[i][2], p[i][3]}, {r[i][2], r[i][3]});
  }
}

}  // namespace

void add_factored_sum_on_cpu(const Device& device, const FactoredSum& sum) {
  constexpr Index rows_per_task = 16;
  detail::for_each_range(device, sum.rows(), rows_per_task, [&](Index begin, Index end) {
    std::vector<Complex<float>> left(sum.samples);
    for (Index row = begin; row < end; ++row) {
      const Index y_entry = sum.y_entry(row);
      const Index plane_entry = sum.plane_entry(row);
      for (Index sample = 0; sample < sum.samples; ++sample) {
        left[sample] =
            sum.table[sample * sum.pitch() + plane_entry] * sum.table[sample * sum.pitch() + y_entry];
      }
      for (Index column = 0; column < sum.columns; column += strip_length) add_strip(sum, left, row, column);
    }
  });
}

}  // namespace gridkeel::signal

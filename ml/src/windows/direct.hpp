#pragma once

// What the kernels for many small groups share. An item takes a run of neighbouring groups.

#include "elementwise/lines.hpp"
#include "windows/convolution.hpp"

namespace gridkeel::ml {

/// The line through the groups of a tensor, which has `step` elements for each.
template <class T>
GK_HD Line<T, Wide<T>::count> groups_of(const void* data, Index offset, Index step) {
  return {{const_cast<void*>(data), {}, step}, offset, 0};
}

template <class T, int Count>
GK_HD Floats<Count> bias_of(const ForwardPass& pass, Index filter, const Place<Count>& at) {
  const Operand bias{pass.bias.data, pass.bias.type, pass.bias.batch_stride};
  return Line<OrFloat<T>, Count>(bias, filter * pass.bias.column_stride, 0).fetch(at);
}

template <int Count, class Run>
GK_HD void add_products(Floats<Count>& sums, const Run& a, const Run& b) {
  GK_UNROLL
  for (int i = 0; i < Count; ++i) sums[i] += a[i] * b[i];
}

/// Whether each group has one channel, and they make whole runs.
bool suits_strips(const Convolution& sizes);
/// The weight is [filter, tap, group].
void convolve_in_strips(const Device& device, const ForwardPass& pass);
/// For groups of one filter. The partial sums are [part, tap, group].
void correlate_in_strips(const Device& device, const WeightPass& pass, Index parts, float* partials);

}  // namespace gridkeel::ml

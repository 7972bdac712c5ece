#include "elementwise/partials.hpp"

#include "gridkeel/core/detail/execution.hpp"

namespace gridkeel::ml {
namespace {

template <class Fold>
void finish_on_cpu(const Device& device, const Partials& partials, float factor) {
  constexpr Index neighbours = 64;
  const Index grain = std::max(neighbours, 8192 / partials.parts), stride = partials.part_stride();
  detail::for_each_range(device, partials.elements.count, grain, [&](Index begin, Index end) {
    for (Index first = begin; first < end; first += neighbours) {
      const Index count = std::min(neighbours, end - first);
      double totals[neighbours];
      std::fill_n(totals, count, Fold::neutral);
      for (Index part = 0; part < partials.parts; ++part) {
        for (Index i = 0; i < count; ++i)
          totals[i] = Fold::combine(totals[i], double{partials.first_of(first + i)[part * stride]});
      }
      for (Index i = 0; i < count; ++i) partials.deliver(first + i, static_cast<float>(factor * totals[i]));
    }
  });
}

}  // namespace

float* PendingFolds::add(const Operand& output, const SweepAxes& elements, Index parts, bool has_parts_last) {
  float* values = memory_.emplace_back(device_, parts * elements.count).data();
  partials_.push_back({values, parts, has_parts_last, output, elements});
  return values;
}

float* PendingFolds::add(const MaybeTensor& output, Index parts) {
  if (!output) return nullptr;
  const TensorView tensor = writable(*output.tensor);
  SweepAxes elements;
  for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
    if (tensor.extent(axis) > 1) elements.add({tensor.extent(axis), {tensor.stride(axis)}});
  }
  return add({tensor.data(), tensor.type()}, elements, parts, false);
}

void PendingFolds::finish(bool adds, float factor) const {
  if (partials_.empty()) return;
#if GRIDKEEL_HAS_CUDA
  if (device_.backend() == Backend::cuda) return finish_folds_on_gpu(device_, partials_, adds, factor);
#endif
  for (const Partials& partials : partials_)
    (adds ? finish_on_cpu<Adding> : finish_on_cpu<KeepingGreatest>)(device_, partials, factor);
}

}  // namespace gridkeel::ml

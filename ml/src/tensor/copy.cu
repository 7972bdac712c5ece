#include "tensor/copy.hpp"
#include "tensor/joining.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "gridkeel/core/launch.cuh"

namespace gridkeel::ml {
namespace {

/// The float next to `value` whose last bit is set, unless one equals it. Rounding that to fewer bits gives
/// what rounding `value` would.
GK_HD float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest == value || value != value) return nearest;
  const std::uint32_t toward_zero =
      detail::float_bits(nearest) - (std::fabs(nearest) > std::fabs(value) ? 1 : 0);
  return detail::float_from_bits(toward_zero | 1);
}

template <class Word>
struct MoveWord {
  const Word* from;
  Word* to;

  GK_HD void operator()(Index source, Index target) const { to[target] = from[source]; }
};

template <class From>
struct ConvertElement {
  const From* from;
  void* to;
  ElementType type;

  GK_HD void operator()(Index source, Index target) const {
    const From value = from[source];
    if (type == ElementType::float64) return store_element(to, type, target, static_cast<double>(value));
    auto narrow = static_cast<float>(value);
    if constexpr (std::is_same_v<From, double>) {
      if (type != ElementType::float32) narrow = round_to_odd(value);
    }
    if (type == ElementType::float8_e4m3) {
      static_cast<Float8E4M3*>(to)[target] = Float8E4M3(narrow);
    } else if (type == ElementType::float8_e5m2) {
      static_cast<Float8E5M2*>(to)[target] = Float8E5M2(narrow);
    } else {
      store_element(to, type, target, narrow);
    }
  }
};

struct SetElement {
  void* to;
  ElementType type;
  float value;

  GK_HD void operator()(Index /*source*/, Index target) const { store_element(to, type, target, value); }
};

template <class Move>
struct CopyLines {
  CopyAxis along;
  CopyAxes lines;
  Move move;

  GK_HD void operator()(Index i, Index line, Index /*z*/) const {
    const CopyAxes::Offsets start = lines.offsets(line);
    move(start.from + i * along.from_stride, start.to + i * along.to_stride);
  }
};

/// An item reads a cache line, and its neighbours write beside what it writes.
template <class Word>
struct TransposeRuns {
  static constexpr Index run = detail::smaller<Index>(64 / sizeof(Word), 16);
  Transposition job;

  void operator()(Index across, Index run_index, Index plane) const {
    const CopyAxes::Offsets start = job.planes.offsets(plane);
    const Word* from =
        static_cast<const Word*>(job.from) + start.from + across * job.written_along.from_stride;
    Word* to = static_cast<Word*>(job.to) + start.to + across * job.written_along.to_stride;
    for (Index i = run_index * run; i < std::min(job.read_along.extent, (run_index + 1) * run); ++i) {
      to[i * job.read_along.to_stride] = from[i * job.read_along.from_stride];
    }
  }
};

void run_transposition(const Device& device, const Transposition& job, ElementType type) {
#if GRIDKEEL_HAS_CUDA
  if (device.backend() == Backend::cuda) return transpose_on_gpu(device, job, type);
#endif
  with_word_type(type, [&]<class Word>(Word) {
    const TransposeRuns<Word> kernel{job};
    const Index runs = detail::ceil_div(job.read_along.extent, kernel.run);
    const Index grain = detail::ceil_div(1024, job.written_along.extent);
    detail::for_each_range(device, runs * job.planes.count, grain, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        for (Index across = 0; across < job.written_along.extent; ++across)
          kernel(across, i % runs, i / runs);
      }
    });
  });
}

/// The target's fastest first, joined where both tensors allow. There is at least one.
std::vector<CopyAxis> joined_axes(const ConstTensorView& from, const ConstTensorView& to) {
  std::vector<CopyAxis> axes;
  for (int axis = 0; axis < to.rank(); ++axis) {
    if (to.extent(axis) > 1) axes.push_back({to.extent(axis), from.stride(axis), to.stride(axis)});
  }
  std::ranges::sort(axes, {}, &CopyAxis::to_stride);
  return join_neighbours(axes, [](const CopyAxis& faster, const CopyAxis& slower) {
    return slower.from_stride == faster.extent * faster.from_stride &&
           slower.to_stride == faster.extent * faster.to_stride;
  });
}

}  // namespace

void copy_elements(const Device& device, const ConstTensorView& from, const TensorView& to) {
  if (to.size() == 0) return;
  const std::vector<CopyAxis> axes = joined_axes(from, to);
  const CopyAxis& along = axes.front();
  const auto read_along = std::ranges::find(axes, 1, &CopyAxis::from_stride);
  constexpr Index worth_tiling = 8;
  const bool transposes = from.type() == to.type() && along.from_stride > 1 && read_along != axes.end() &&
                          std::min(along.extent, read_along->extent) >= worth_tiling;
  CopyAxes others;
  for (auto axis = axes.begin() + 1; axis != axes.end(); ++axis) {
    if (!transposes || axis != read_along) others.add(*axis);
  }
  if (transposes)
    return run_transposition(device, {from.data(), to.data(), *read_along, along, others}, to.type());

  const auto copy_lines = [&]<class Move>(const Move& move) {
    for_each(device, GridShape(along.extent, others.count), CopyLines<Move>{along, others, move});
  };
  if (from.type() == to.type()) {
    with_word_type(to.type(), [&]<class Word>(Word) {
      copy_lines(MoveWord<Word>{static_cast<const Word*>(from.data()), static_cast<Word*>(to.data())});
    });
  } else {
    with_float_type(from.type(), [&]<class From>(From) {
      copy_lines(ConvertElement<From>{static_cast<const From*>(from.data()), to.data(), to.type()});
    });
  }
}

void fill(const Device& device, const TensorView& to, float value) {
  if (to.size() == 0) return;
  const std::vector<CopyAxis> axes = joined_axes(to, to);
  CopyAxes others;
  for (const CopyAxis& axis : std::span(axes).subspan(1)) others.add(axis);
  for_each(device, GridShape(axes.front().extent, others.count),
           CopyLines<SetElement>{axes.front(), others, {to.data(), to.type(), value}});
}

}  // namespace gridkeel::ml

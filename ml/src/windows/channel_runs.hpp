#pragma once

// How an item reaches a few neighbouring channels of a tensor [batch, channel, plane] with any strides.

#include "elementwise/sweep.hpp"
#include "windows/window.hpp"

namespace gridkeel::ml {

/// Such a tensor as a kernel takes it.
struct Planes {
  std::byte* data = nullptr;
  ElementType type = ElementType::float32;
  /// In bytes.
  Index batch_stride = 0, channel_stride = 0, strides[plane_axes] = {};

  explicit Planes(const MaybeTensor& tensor) {
    if (!tensor) return;
    const TensorView view = with_three_axes(*tensor.tensor);
    data = static_cast<std::byte*>(view.data());
    type = view.type();
    batch_stride = view.stride(0) * bytes_of(type);
    channel_stride = view.stride(1) * bytes_of(type);
    for (int axis = 0; axis < plane_axes; ++axis) strides[axis] = view.stride(2 + axis) * bytes_of(type);
  }
};

/// Whether each point's channels are neighbours in memory, and aligned. True for no tensor.
inline bool has_wide_channels(const MaybeTensor& tensor) {
  return !tensor || has_aligned_rows(tensor.tensor->transposed(1, -1));
}

/// Whether the channels are less than 4 GiB apart, so that one instruction finds a neighbour.
inline bool has_near_channels(const MaybeTensor& tensor) { return Planes(tensor).channel_stride >> 32 == 0; }

/// A wide run moves at once. Any other moves an element at a time, and its channels are near.
template <int Count, bool IsWide>
struct ChannelRun {
  static constexpr int count = Count;
  static constexpr bool is_wide = IsWide;

  Index batch, first_channel;
  /// The last run starts early enough to be whole, and leaves so many channels to the one before.
  int skipped;

  template <class T>
  struct Elements {
    T values[Count];

    GK_HD T element(int i) const { return values[i]; }
    GK_HD float operator[](int i) const { return values[i]; }
  };

  template <class T>
  struct InTensor {
    const Planes& planes;
    std::byte* first;
    int skipped;

    GK_HD auto fetch(const Point& point) const {
      if constexpr (IsWide) {
        return Wide<T, Count>::load(address(point, 0));
      } else {
        Elements<T> run;
        GK_UNROLL
        for (int i = 0; i < Count; ++i) run.values[i] = *address(point, i);
        return run;
      }
    }

    GK_HD void put(const Point& point, const Wide<T, Count>& run) const {
      if constexpr (IsWide) {
        run.store(address(point, 0));
      } else {
        GK_UNROLL
        for (int i = 0; i < Count; ++i) {
          if (i >= skipped) *address(point, i) = run.element(i);
        }
      }
    }

    GK_HD T* address(const Point& point, int channel) const {
      std::byte* place = first;
      GK_UNROLL
      for (int axis = 0; axis < plane_axes; ++axis)
        place += static_cast<unsigned>(point[axis]) * planes.strides[axis];
      return reinterpret_cast<T*>(place + Index{channel} * static_cast<unsigned>(planes.channel_stride));
    }
  };

  template <class T>
  GK_HD InTensor<T> in(const Planes& planes) const {
    const Index step = IsWide ? Index{sizeof(T)} : planes.channel_stride;
    return {planes, planes.data + batch * planes.batch_stride + first_channel * step, skipped};
  }
};

/// Counts a tensor's points and runs of channels, in about the order of its memory.
struct RunOrder {
  BoxOrder points;
  Divisor runs;
  Index channels, items;
  bool has_channels_last;

  RunOrder(const ConstTensorView& tensor, const BoxOrder& plane, int run)
      : points(plane),
        runs(checked_items(detail::ceil_div(tensor.extent(1), run))),
        channels(tensor.extent(1)),
        items(tensor.extent(0) * runs.value() * plane.count()),
        has_channels_last(tensor.stride(1) == 1) {}

  template <class Run>
  GK_HD Run find(Index item, Point& point) const {
    const auto take_from = [&](auto number) {
      Index run = 0;
      if (Run::is_wide || has_channels_last) run = runs.take_from(number);
      point = points.take_from(number);
      if (!Run::is_wide && !has_channels_last) run = runs.take_from(number);
      const Index own = run * Run::count,
                  first = Run::is_wide ? own : detail::smaller(own, channels - Run::count);
      return Run{number, first, static_cast<int>(own - first)};
    };
    return item >> 31 == 0 ? take_from(static_cast<int>(item)) : take_from(item);
  }
};

}  // namespace gridkeel::ml

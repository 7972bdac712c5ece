#pragma once

// A norm's weight and bias, as sources for a row's passes.

#include "rows/row.hpp"
#include "tensor/copy.hpp"

namespace gridkeel::ml {

/// A parameter with an element for each column.
struct ByColumn {
  Operand operand;
  Index pitch;

  template <class Row>
  GK_HD auto source(const Row& row) const {
    return row.along(operand, pitch);
  }
};

/// One with an element for each channel, which is `plane` columns.
struct ByChannel {
  Operand operand;
  Index groups, channels, plane;

  template <class Parameter, int Count>
  struct Source {
    Parameter line;
    Index first, plane;

    GK_HD static bool is_plain() { return true; }

    GK_HD Floats<Count> fetch(const Place<Count>& at) const {
      const int begin = at.begin(), end = at.end();
      Index channel = (at.column + begin) / plane, next = (channel + 1) * plane - at.column;
      float value = line.element(first + channel);
      Floats<Count> run;
      GK_UNROLL
      for (int i = 0; i < Count; ++i) run[i] = value;
      if (next >= end) return run;
      GK_UNROLL
      for (int i = 1; i < Count; ++i) {
        if (i == next && i < end) value = line.element(first + ++channel), next += plane;
        run[i] = value;
      }
      return run;
    }
  };

  template <class Row>
  GK_HD auto source(const Row& row) const {
    return Source<decltype(row.along(operand)), Row::count>{row.along(operand),
                                                            row.index() % groups * channels, plane};
  }
};

template <class Source>
constexpr bool is_line = false;
template <class T, int Count>
constexpr bool is_line<Line<T, Count>> = true;

struct Affine {
  float weight, bias;
};

/// Both as one source, so that the bias's load need not wait until the weight has come and been widened.
template <class Source, int Count>
struct AffineSource {
  Source weight, bias;

  struct Run {
    Floats<Count> weights, biases;
    GK_HD Affine operator[](int i) const { return {weights[i], biases[i]}; }
  };

  GK_HD bool is_plain() const { return weight.is_plain() && bias.is_plain(); }

  GK_HD Run fetch(const Place<Count>& at) const {
    if constexpr (is_line<Source>) {
      if (at.is_plain && weight.has_short_runs() && bias.has_short_runs()) {
        const auto weights = weight.load_short(at), biases = bias.load_short(at);
        return {widened(weights), widened(biases)};
      }
    }
    return {weight.fetch(at), bias.fetch(at)};
  }
};

/// A parameter with its elements in a line.
class LinedUp {
 public:
  LinedUp(const Device& device, const MaybeTensor& parameter, float constant)
      : device_(device),
        line_(RowTensor::input(device, parameter, ConstTensorView::max_rank)),
        operand_{line_.rows().data, line_.rows().type, parameter ? 1 : 0, constant} {}

  bool is_aligned() const { return reinterpret_cast<std::uintptr_t>(operand_.data) % wide_bytes == 0; }

  /// Many rows that are aligned differently are worth a copy for each alignment.
  ByColumn by_column(const RowTensor& x) {
    const Index copies = wide_bytes / bytes_of(x.rows().type), length = x.length();
    if (!line_.rows() || x.rows().are_aligned() || x.count() < 8 * copies) return {operand_, 0};
    const Index pitch = detail::ceil_div(length, copies) * copies + 1;
    const TensorView room = shifted_.emplace(device_, operand_.type, std::vector{copies * pitch}).view();
    copy_elements(device_, reshaped(line_.matrix(), {copies, length}, {0, 1}),
                  reshaped(room, {copies, length}, {pitch, 1}));
    return {{room.data(), operand_.type, 1}, pitch};
  }

  ByChannel by_channel(const ConstTensorView& x) const {
    return {operand_, x.extent(1), x.extent(2), x.size() / (x.extent(0) * x.extent(1) * x.extent(2))};
  }

 private:
  const Device& device_;
  RowTensor line_;
  Operand operand_;
  std::optional<ScratchTensor> shifted_;
};

}  // namespace gridkeel::ml

// A value is the bytes read and written a second, over those of a copy. x counts once, though one scale for
// the tensor takes two passes over it.

#include "gridkeel/ml/quantization.hpp"

#include <algorithm>
#include <cmath>

#include "layers/row_operator.hpp"

namespace gridkeel::bench {
namespace {

using ml::ElementType;

constexpr Index rows = 16384, columns = 8192;
const Operand wide{ElementType::bfloat16, {columns}}, one_scale{ElementType::float32, {1}, true};

float largest_of(ElementType type) { return type == ElementType::int8 ? 127 : 448; }
/// It puts four deviations at the end of the type's range.
float given_scale(ElementType type) { return 4 / largest_of(type); }

/// Each scale serves an equal run of x.
Values quantized(ElementType type, Values x, const Values& scales) {
  const std::size_t run = x.size() / scales.size();
  for (std::size_t i = 0; i < x.size(); ++i) {
    const float scaled = static_cast<float>(x[i]) * (1 / static_cast<float>(scales[i / run]));
    x[i] = type == ElementType::int8 ? std::clamp(std::nearbyint(scaled), -127.0F, 127.0F)
                                     : static_cast<float>(Float8E4M3(scaled));
  }
  return x;
}

RowOperator quantize_with(ElementType type) {
  return {rows,
          {wide, one_scale},
          {{type, {columns}}},
          [](const Device& on, const Views& in, const Views& out) {
            ml::quantize_with(on, in[0], in[1], out[0]);
          },
          [=](const std::vector<Values>& in) { return std::vector<Values>{quantized(type, in[0], in[1])}; },
          [=](const Device& on, const Views& in) { fill(on, in[1], given_scale(type)); }};
}

RowOperator quantize(ElementType type, bool per_row) {
  const auto formula = [=](const std::vector<Values>& in) {
    const Values& x = in[0];
    const std::size_t run = per_row ? columns : x.size();
    Values scales(x.size() / run);
    for (std::size_t i = 0; i < x.size(); ++i) {
      scales[i / run] =
          std::max<double>(scales[i / run], static_cast<float>(std::abs(x[i])) / largest_of(type));
    }
    return std::vector<Values>{quantized(type, x, scales), scales};
  };
  return {
      rows,
      {wide},
      {{type, {columns}}, {ElementType::float32, {1}, !per_row}},
      [](const Device& on, const Views& in, const Views& out) { ml::quantize(on, in[0], out[0], out[1]); },
      formula};
}

RowOperator dequantize(ElementType type) {
  const auto formula = [](const std::vector<Values>& in) {
    Values x = in[0];
    for (double& value : x) value *= in[1][0];
    return std::vector<Values>{x};
  };
  const auto prepare = [=](const Device& on, const Views& in) {
    fill(on, in[1], given_scale(type));
    ml::quantize_with(on, random_tensor(on, wide.type, {rows, columns}, 1).view(), in[1], in[0]);
  };
  return {
      rows,
      {{type, {columns}}, one_scale},
      {wide},
      [](const Device& on, const Views& in, const Views& out) { ml::dequantize(on, in[0], in[1], out[0]); },
      formula,
      prepare};
}

}  // namespace

std::vector<Workload> quantization_workloads() {
  std::vector<Workload> workloads;
  for (const ElementType type : {ElementType::int8, ElementType::float8_e4m3}) {
    const std::string name = type == ElementType::int8 ? "int8" : "fp8";
    workloads.push_back(streaming_workload("elementwise.quantize_with." + name, quantize_with(type)));
    workloads.push_back(streaming_workload("elementwise.dequantize." + name, dequantize(type)));
    workloads.push_back(streaming_workload("quantize.rows." + name, quantize(type, true)));
    workloads.push_back(streaming_workload("quantize.tensor." + name, quantize(type, false)));
  }
  return workloads;
}

}  // namespace gridkeel::bench

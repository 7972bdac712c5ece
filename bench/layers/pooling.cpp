// ResNet's pooling, 3 x 3 with stride 2 and padding 1, in bfloat16. A value is the bytes read and written a
// second, over those of a copy.

#include "gridkeel/ml/pooling.hpp"

#include "gridkeel/reference/windows.hpp"
#include "layers/row_operator.hpp"

namespace gridkeel::bench {
namespace {

using ml::ElementType;

constexpr Index batch = 256, channels = 64, side = 112, pooled_side = side / 2;
const ml::PoolingOptions options{.window = {3}, .stride = {2}, .padding = {1}};

/// For those values, whose planes have this side.
reference::Pooling plain_layer(const Values& values, Index plane_side) {
  const reference::WindowAxis axis{side, 3, 2, 1, 1};
  return {std::ssize(values) / (plane_side * plane_side), {axis, axis}};
}

Operand planes(Index plane_side, const Placement& placement, ElementType type = ElementType::bfloat16) {
  return {type, {channels, plane_side, plane_side}, false, placement};
}

RowOperator max_pool(const Placement& placement) {
  return {
      batch,
      {planes(side, placement)},
      {planes(pooled_side, placement)},
      [](const Device& on, const Views& in, const Views& out) { ml::max_pool(on, in[0], out[0], options); },
      [](const std::vector<Values>& in) {
        return std::vector<Values>{reference::max_pool(plain_layer(in[0], side), in[0]).values};
      }};
}

RowOperator max_pool_backward(const Placement& placement) {
  const auto run = [](const Device& on, const Views& in, const Views& out) {
    ml::max_pool_backward(on, in[1], in[0], out[0], options);
  };
  const auto formula = [](const std::vector<Values>& in) {
    const std::vector<std::int64_t> places(in[1].begin(), in[1].end());
    return std::vector<Values>{reference::max_pool_gradient(plain_layer(in[0], pooled_side), places, in[0])};
  };
  const auto prepare = [=](const Device& on, const Views& in) {
    const Tensor x = random_tensor(on, in[0].type(), {batch, channels, side, side}, 3, 1, placement);
    ml::max_pool(on, x.view(), in[0], options, in[1]);
  };
  return {batch,
          {planes(pooled_side, placement), planes(pooled_side, placement, ElementType::int32)},
          {planes(side, placement)},
          run,
          formula,
          prepare};
}

RowOperator average_pool(const Placement& placement) {
  return {batch,
          {planes(side, placement)},
          {planes(pooled_side, placement)},
          [](const Device& on, const Views& in, const Views& out) {
            ml::average_pool(on, in[0], out[0], options);
          },
          [](const std::vector<Values>& in) {
            return std::vector<Values>{reference::average_pool(plain_layer(in[0], side), in[0])};
          }};
}

RowOperator average_pool_backward(const Placement& placement) {
  return {
      batch,
      {planes(pooled_side, placement)},
      {planes(side, placement)},
      [](const Device& on, const Views& in, const Views& out) {
        ml::average_pool_backward(on, in[0], out[0], options);
      },
      [](const std::vector<Values>& in) {
        return std::vector<Values>{reference::average_pool_gradient(plain_layer(in[0], pooled_side), in[0])};
      }};
}

}  // namespace

std::vector<Workload> pooling_workloads() {
  std::vector<Workload> workloads;
  for (const bool channels_last : {true, false}) {
    const std::string layout = channels_last ? "nhwc" : "nchw";
    const Placement placement{channels_last};
    workloads.push_back(streaming_workload("pool.max." + layout, max_pool(placement)));
    workloads.push_back(streaming_workload("pool.max." + layout + ".backward", max_pool_backward(placement)));
    workloads.push_back(streaming_workload("pool.average." + layout, average_pool(placement)));
    workloads.push_back(
        streaming_workload("pool.average." + layout + ".backward", average_pool_backward(placement)));
  }
  return workloads;
}

}  // namespace gridkeel::bench

// A value is our speed over that of cuDNN's fastest algorithm, with the channels last. Without cuDNN it is in
// TFLOP/s, and the row says why. An error is that of a part of the result against the reference, or if it is
// larger, that of all of it against cuDNN's.

#include "gridkeel/ml/convolution.hpp"

#include <algorithm>

#include "dense/tensors.hpp"
#include "gridkeel/reference/compare.hpp"
#include "gridkeel/reference/windows.hpp"
#include "harness.hpp"
#include "layers/cudnn_peer.hpp"
#include "verify/worse.hpp"

namespace gridkeel::bench {
namespace {

using ml::ElementType;
using Extents = std::vector<Index>;

/// The window has so many taps along each axis, and half as many zeros lie on each side.
struct Problem {
  Extents x;
  Index filters, taps = 3, stride = 1, groups = 1;
  ConvolutionPass pass = ConvolutionPass::forward;
  ElementType type = ElementType::bfloat16;
  bool winograd = true, hopper_kernels = true;

  /// In float it admits Winograd's error, and not TF32's.
  double max_error() const { return type == ElementType::float32 ? 5e-5 : 4e-3; }
  ml::ConvolutionOptions options() const {
    return {.stride = {stride}, .padding = {taps / 2}, .groups = groups, .winograd = winograd};
  }
  Extents weight() const {
    Extents extents(x.size(), taps);
    extents[0] = filters;
    extents[1] = x[1] / groups;
    return extents;
  }
  Extents y() const { return ml::convolution_extents(x, weight(), options()); }
  /// Those of the plain sum.
  double teraflops(double ms) const { return 2.0 * count_of(y()) * count_of(weight()) / filters / ms / 1e9; }
};

struct Operands {
  Operands(const Device& device, const Problem& problem, const Placement& placement)
      : x(random_tensor(device, problem.type, problem.x, 1, 1, placement)),
        weight(random_tensor(device, problem.type, problem.weight(), 2, 1, placement)),
        y(random_tensor(device, problem.type, problem.y(), 3, 1, placement)),
        call{problem.pass,   x.view(),         weight.view(), y.view(),
             problem.stride, problem.taps / 2, problem.groups} {}

  Tensor x, weight, y;
  ConvolutionCall call;
};

/// The last image, channel or filter, along each of these axes that the pass does not sum over.
ConvolutionCall checked_part(const ConvolutionCall& call) {
  const auto last = [](const ml::TensorView& tensor, Index rows, Index columns) {
    return tensor.window(0, tensor.extent(0) - rows, rows).window(1, tensor.extent(1) - columns, columns);
  };
  const Index batch = call.pass == ConvolutionPass::weight_gradient ? call.x.extent(0) : 1;
  const Index channels = call.pass == ConvolutionPass::forward ? call.weight.extent(1) : 1;
  const Index filters = call.pass == ConvolutionPass::x_gradient ? call.weight.extent(0) / call.groups : 1;
  return {call.pass,
          last(call.x, batch, channels),
          last(call.weight, filters, channels),
          last(call.y, batch, filters),
          call.stride,
          call.padding,
          1};
}

std::vector<double> expected_result(const Device& device, const ConvolutionCall& call) {
  reference::Convolution layer{call.x.extent(0), call.x.extent(1), call.y.extent(1), call.groups, {}};
  for (int axis = 2; axis < call.x.rank(); ++axis) {
    layer.axes.push_back(
        {call.x.extent(axis), call.weight.extent(axis), call.stride, call.padding, call.padding});
  }
  const auto x = to_host(device, call.x), weight = to_host(device, call.weight), y = to_host(device, call.y);
  if (call.pass == ConvolutionPass::forward) return reference::convolution(layer, x, weight);
  if (call.pass == ConvolutionPass::x_gradient) return reference::convolution_x_gradient(layer, weight, y);
  return reference::convolution_weight_gradient(layer, x, y);
}

struct Peer {
  CudnnAlgorithm algorithm;
  double ms, distance;
};

/// cuDNN's fastest algorithm among those that agree with our result.
Peer best_peer(const Device& device, const ConvolutionCall& call, const Tensor& ours, double max_error) {
  std::vector<Peer> peers;
  for (const CudnnAlgorithm& algorithm : cudnn_algorithms(device, call)) {
    poison(device, call.result());
    algorithm.run();
    const double apart = distance(device, ours.view(), call.result());
    peers.push_back(
        {algorithm, time_in_turns_ms(device, {algorithm.run}, {.rounds = 3, .turn_ms = 2})[0], apart});
  }
  // If none agrees, the distance shows it.
  return *std::ranges::min_element(
      peers, {}, [&](const Peer& peer) { return std::pair(!(peer.distance <= max_error), peer.ms); });
}

const char* name_of(ml::ConvolutionPath path) {
  constexpr const char* names[] = {"cpu", "direct", "winograd", "hopper_tensor_cores", "warp_tiles"};
  return names[static_cast<int>(path)];
}

Measurement beside_cudnn(const Device& device, const Problem& problem, const ConvolutionCall& call,
                         const std::function<void()>& ours, double error) {
  const Tensor our_result = in_float(device, call.result());
  Peer peer = best_peer(device, call, our_result, problem.max_error());
  // Without tensor cores, cuDNN has kernels that want the channels first.
  std::optional<Operands> planar;
  bool takes_planar = false;
  if (problem.type == ElementType::float32) {
    planar.emplace(device, problem, Placement{});
    ml::convert(device, call.x, planar->call.x);
    ml::convert(device, call.weight, planar->call.weight);
    ml::convert(device, call.y, planar->call.y);
    const Peer other = best_peer(device, planar->call, our_result, problem.max_error());
    takes_planar = other.distance <= problem.max_error() && other.ms < peer.ms;
    if (takes_planar) peer = other;
  }
  error = apps::worse(error, peer.distance);
  if (!(error <= problem.max_error())) return {.error = error};
  const std::vector<double> ms =
      time_in_turns_ms(device, {ours, peer.algorithm.run}, {.rounds = 7, .turn_ms = 10});
  return {ms[1] / ms[0],
          "x",
          error,
          {{"ms", ms[0]},
           {"tflops", problem.teraflops(ms[0])},
           {"cudnn_tflops", problem.teraflops(ms[1])},
           {"cudnn_algorithm", peer.algorithm.number},
           {"cudnn_channels", takes_planar ? "first" : "last"}}};
}

Measurement measure(const Device& device, const Problem& problem) {
  const Placement placement{.channels_last = true};
  const Operands operands(device, problem, placement);
  const ConvolutionCall& call = operands.call;
  const ml::ConvolutionOptions options = problem.options();
  // A backward pass takes the tensor whose gradient it writes as well.
  const Tensor argument = call.pass == ConvolutionPass::x_gradient
                              ? random_tensor(device, problem.type, problem.x, 1, 1, placement)
                              : random_tensor(device, problem.type, problem.weight(), 2, 1, placement);
  const auto ours = [&] {
    if (call.pass == ConvolutionPass::forward) {
      ml::convolution(device, call.x, call.weight, call.y, options);
    } else if (call.pass == ConvolutionPass::x_gradient) {
      ml::convolution_backward(device, argument.view(), call.weight, call.y, {.x = call.x}, options);
    } else {
      ml::convolution_backward(device, call.x, argument.view(), call.y, {.weight = call.weight}, options);
    }
  };
  poison(device, call.result());
  ours();
  const ConvolutionCall part = checked_part(call);
  const double error =
      if_finite(device, call.result(),
                reference::relative_error(to_host(device, part.result()), expected_result(device, part)));
  if (!(error <= problem.max_error())) return {.error = error};

  Measurement result;
  try {
    result = beside_cudnn(device, problem, call, ours, error);
  } catch (const Skipped& reason) {
    const double ms = time_ms(device, ours, 50);
    result = {problem.teraflops(ms), "TFLOP/s", error, {{"ms", ms}, {"no_peer", reason.what()}}};
  }
  if (call.pass == ConvolutionPass::forward) {
    result.details["path"] = name_of(ml::convolution_path(device, call.x, call.weight, options));
  }
  return result;
}

Workload workload(const char* id, const Problem& problem) {
  return {id, problem.max_error(), [=](const Device& device) {
            return measure(problem.hopper_kernels ? device : without_hopper_kernels(device), problem);
          }};
}

}  // namespace

std::vector<Workload> convolution_workloads() {
  const Extents images{64, 256, 56, 56}, few_images{16, 256, 56, 56};
  return {workload("conv2d", {images, 256}),
          workload("conv2d.awkward", {{50, 200, 61, 47}, 216}),
          workload("conv2d.strided", {.x = images, .filters = 512, .stride = 2}),
          workload("conv2d.stem", {.x = {64, 3, 224, 224}, .filters = 64, .taps = 7, .stride = 2}),
          workload("conv2d.depthwise", {.x = images, .filters = 256, .groups = 256}),
          workload("conv2d.depthwise.strided", {.x = images, .filters = 256, .stride = 2, .groups = 256}),
          workload("conv2d.depthwise.wide", {.x = images, .filters = 256, .taps = 7, .groups = 256}),
          workload("conv2d.depthwise.x_gradient",
                   {.x = images, .filters = 256, .groups = 256, .pass = ConvolutionPass::x_gradient}),
          workload("conv2d.depthwise.weight_gradient",
                   {.x = images, .filters = 256, .groups = 256, .pass = ConvolutionPass::weight_gradient}),
          workload("conv2d.no_hopper", {.x = images, .filters = 256, .hopper_kernels = false}),
          workload("conv2d.float", {.x = few_images, .filters = 256, .type = ElementType::float32}),
          workload("conv2d.float.plain",
                   {.x = few_images, .filters = 256, .type = ElementType::float32, .winograd = false}),
          workload("conv2d.x_gradient", {.x = images, .filters = 256, .pass = ConvolutionPass::x_gradient}),
          workload("conv2d.weight_gradient",
                   {.x = images, .filters = 256, .pass = ConvolutionPass::weight_gradient}),
          workload("conv1d", {{32, 512, 4096}, 512}),
          workload("conv3d", {{16, 128, 16, 28, 28}, 128})};
}

}  // namespace gridkeel::bench

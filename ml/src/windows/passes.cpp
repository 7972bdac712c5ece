#include "windows/passes.hpp"

#include "tensor/copy.hpp"

namespace gridkeel::ml {
namespace {

bool is_packed(const ConstTensorView& tensor) {
  return tensor.size() == 1 || joined_stride(tensor, 0, tensor.rank()) == 1;
}

bool has_small_groups(const Convolution& sizes) {
  constexpr Index least_product = 32;
  return sizes.groups > 1 &&
         (sizes.channels == 1 || sizes.filters == 1 || Index{sizes.channels} * sizes.filters < least_product);
}

/// The channels or filters that a path needs room for.
int padded(ConvolutionPath path, int count, ElementType type) {
  const bool loads_runs = path == ConvolutionPath::warp_tiles || path == ConvolutionPath::hopper_tensor_cores;
  return loads_runs ? static_cast<int>(aligned_length(count, type)) : count;
}

void run_forward(const Device& device, ConvolutionPath path, const ForwardPass& pass) {
#if GRIDKEEL_HAS_CUDA
  if (path == ConvolutionPath::hopper_tensor_cores) return convolve_on_hopper(device, pass);
  if (path == ConvolutionPath::warp_tiles) return convolve_in_warps(device, pass);
#endif
  if (path == ConvolutionPath::winograd) return convolve_by_winograd(device, pass);
  has_small_groups(pass) ? convolve_directly(device, pass) : convolve_on_cpu(device, pass);
}

WeightSums run_weight_pass(const Device& device, [[maybe_unused]] ConvolutionPath path,
                           const WeightPass& pass) {
#if GRIDKEEL_HAS_CUDA
  if (path == ConvolutionPath::hopper_tensor_cores) return correlate_on_hopper(device, pass);
  if (path == ConvolutionPath::warp_tiles) return correlate_in_warps(device, pass);
#endif
  return has_small_groups(pass) ? correlate_directly(device, pass) : correlate_on_cpu(device, pass);
}

}  // namespace

PackedInput::PackedInput(const Device& device, const ConstTensorView& tensor, Index length) : view_(tensor) {
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(tensor.data()) % row_alignment == 0;
  if (length == tensor.extent(-1) && is_packed(tensor) && is_aligned) return;
  std::vector<Index> extents = extents_of(tensor);
  extents.back() = length;
  const TensorView copy = copy_.emplace(ScratchTensor::packed(device, tensor.type(), extents)).view();
  if (length > tensor.extent(-1)) fill(device, copy, 0);
  copy_elements(device, tensor, copy.window(-1, 0, tensor.extent(-1)));
  view_ = copy;
}

ConvolutionPath path_of(const Device& device, const Convolution& convolution, bool allows_winograd) {
  if (allows_winograd && suits_winograd(convolution)) return ConvolutionPath::winograd;
  if (device.backend() == Backend::cpu) return ConvolutionPath::cpu;
  if (has_small_groups(convolution)) return ConvolutionPath::direct;
#if GRIDKEEL_HAS_CUDA
  if (suits_hopper(device, convolution)) return ConvolutionPath::hopper_tensor_cores;
#endif
  return ConvolutionPath::warp_tiles;
}

void convolve(const Device& device, const Convolution& convolution, bool allows_winograd,
              const ConstTensorView& x, const ConstTensorView& weight, const Matrices& bias,
              const TensorView& y) {
  const ConvolutionPath path = path_of(device, convolution, allows_winograd);
  const int channels = padded(path, convolution.channels, x.type());
  const PackedInput packed_x(device, x, channels), packed_weight(device, weight, channels);
  std::optional<ScratchTensor> result;
  if (!is_packed(y)) result = ScratchTensor::packed(device, y.type(), extents_of(y));
  ForwardPass pass{convolution, packed_x.view().data(), packed_weight.view().data(),
                   result ? result->view().data() : y.data(), bias};
  pass.channels = channels;
  run_forward(device, path, pass);
  if (result) copy_elements(device, result->view(), y);
}

void find_weight_gradient(const Device& device, const Convolution& convolution, const ConstTensorView& x,
                          const ConstTensorView& y_gradient, const TensorView& weight_gradient) {
  const ConvolutionPath path = path_of(device, convolution, false);
  const int channels = padded(path, convolution.channels, x.type()),
            filters = padded(path, convolution.filters, x.type());
  const PackedInput packed_x(device, x, channels), packed_gradient(device, y_gradient, filters);
  WeightPass pass{convolution, packed_x.view().data(), packed_gradient.view().data()};
  pass.channels = channels;
  pass.filters = filters;
  const WeightSums sums = run_weight_pass(device, path, pass);
  const auto& [group, filter, tap, channel] = sums.strides;
  const Index row = tap * convolution.window.axes[2].taps, plane = row * convolution.window.axes[1].taps;
  copy_elements(device, {sums.memory, extents_of(weight_gradient), {group, filter, plane, row, tap, channel}},
                weight_gradient);
}

}  // namespace gridkeel::ml

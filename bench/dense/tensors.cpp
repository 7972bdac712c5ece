#include "dense/tensors.hpp"

#include <cmath>
#include <limits>

#include "gridkeel/core/vector_ops.hpp"
#include "random_values.hpp"
#include "tensor/scratch.hpp"

namespace gridkeel::bench {
namespace {

std::vector<Index> channels_last_strides(const std::vector<Index>& extents) {
  std::vector<Index> strides(extents.size(), 1);
  Index stride = extents[1];
  for (std::size_t axis = extents.size() - 1; axis > 1; --axis) {
    strides[axis] = stride;
    stride *= extents[axis];
  }
  strides[0] = stride;
  return strides;
}

template <class T>
Buffer<T> packed(const Device& device, const ml::ConstTensorView& tensor) {
  Buffer<T> values(device, tensor.size());
  ml::convert(device, tensor, {values, ml::extents_of(tensor)});
  return values;
}

template <class T>
std::vector<double> integers_to_host(const Device& device, const ml::ConstTensorView& tensor) {
  const std::vector<T> values = download(packed<T>(device, tensor));
  return {values.begin(), values.end()};
}

}  // namespace

bool is_integer(ml::ElementType type) {
  return type == ml::ElementType::int8 || type == ml::ElementType::int32 || type == ml::ElementType::int64;
}

Index count_of(const std::vector<Index>& extents) {
  Index count = 1;
  for (const Index extent : extents) count *= extent;
  return count;
}

Tensor::Tensor(const Device& device, ml::ElementType type, const std::vector<Index>& extents,
               const Placement& placement)
    : memory_(device, (placement.shift + count_of(extents)) * ml::bytes_of(type)),
      view_(memory_.data() + placement.shift * ml::bytes_of(type), type, device.space(), extents,
            placement.channels_last ? channels_last_strides(extents) : std::vector<Index>{}) {
  if (is_integer(type)) {
    set_zero(device, memory_);
  } else {
    poison(device, view_);
  }
}

Tensor random_tensor(const Device& device, ml::ElementType type, const std::vector<Index>& extents,
                     std::uint64_t seed, float deviation, const Placement& placement) {
  Buffer<float> values = random_reals<float>(device, count_of(extents), seed);
  scale(device, deviation, values);
  Tensor tensor(device, type, extents, placement);
  ml::convert(device, values, {tensor.view().data(), type, device.space(), {values.size()}});
  return tensor;
}

Tensor in_float(const Device& device, const ml::ConstTensorView& tensor) {
  Tensor wide(device, ml::ElementType::float32, ml::extents_of(tensor));
  ml::convert(device, tensor, wide.view());
  return wide;
}

void poison(const Device& device, const ml::TensorView& tensor) {
  const Buffer<float> nan = upload(device, std::vector{std::numeric_limits<float>::quiet_NaN()});
  ml::convert(device, {nan, ml::extents_of(tensor), std::vector<Index>(tensor.rank(), 0)}, tensor);
}

double if_finite(const Device& device, const ml::ConstTensorView& tensor, double error) {
  return std::isfinite(norm(device, packed<float>(device, tensor))) ? error : std::nan("");
}

double distance(const Device& device, const ml::ConstTensorView& actual,
                const ml::ConstTensorView& expected) {
  Buffer<float> difference = packed<float>(device, actual);
  const Buffer<float> wanted = packed<float>(device, expected);
  axpy(device, -1.0F, wanted, difference);
  return norm(device, difference) / norm(device, wanted);
}

ml::ConstTensorView sample(const ml::ConstTensorView& tensor, int axis) {
  std::vector<Index> extents = ml::extents_of(tensor), strides(tensor.rank());
  for (int i = 0; i < tensor.rank(); ++i) strides[i] = tensor.stride(i);
  const Index step = extents[axis] / 64 | 1;
  extents[axis] = detail::ceil_div(extents[axis], step);
  strides[axis] *= step;
  return {tensor.data(), tensor.type(), tensor.space(), extents, strides};
}

std::vector<double> to_host(const Device& device, const ml::ConstTensorView& tensor) {
  if (tensor.type() == ml::ElementType::int8) return integers_to_host<std::int8_t>(device, tensor);
  if (tensor.type() == ml::ElementType::int32) return integers_to_host<std::int32_t>(device, tensor);
  if (tensor.type() == ml::ElementType::int64) return integers_to_host<std::int64_t>(device, tensor);
  return download(packed<double>(device, tensor));
}

Device without_hopper_kernels(const Device& device) {
  if (device.backend() != Backend::cuda) return device;
  return Device::cuda(device.space().ordinal, {.stream = device.stream(), .hopper_kernels = false});
}

}  // namespace gridkeel::bench

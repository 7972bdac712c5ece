#pragma once

// Inputs for the dense kernels, and checks of their results.

#include <cstdint>
#include <vector>

#include "gridkeel/ml/tensor.hpp"

namespace gridkeel::bench {

struct Placement {
  /// Whether axis 1 is the fastest in memory, as in NHWC.
  bool channels_last = false;
  /// How many elements past an aligned address it starts.
  Index shift = 0;
};

/// Packed, in memory of its own.
class Tensor {
 public:
  /// Poisoned, or zero if it holds integers.
  Tensor(const Device& device, ml::ElementType type, const std::vector<Index>& extents,
         const Placement& placement = {});

  const ml::TensorView& view() const { return view_; }
  Span<std::byte> bytes() { return memory_; }

 private:
  Buffer<std::byte> memory_;
  ml::TensorView view_;
};

bool is_integer(ml::ElementType type);
Index count_of(const std::vector<Index>& extents);

/// Normal about zero.
Tensor random_tensor(const Device& device, ml::ElementType type, const std::vector<Index>& extents,
                     std::uint64_t seed, float deviation = 1, const Placement& placement = {});
Tensor in_float(const Device& device, const ml::ConstTensorView& tensor);

/// Fills it with NaN, which an element that a kernel misses then keeps.
void poison(const Device& device, const ml::TensorView& tensor);
/// `error`, or NaN if any element is not finite.
double if_finite(const Device& device, const ml::ConstTensorView& tensor, double error);
/// |actual - expected| / |expected| over every element.
double distance(const Device& device, const ml::ConstTensorView& actual, const ml::ConstTensorView& expected);

/// Some 64 places along an axis, an odd step apart so that they fall all over a kernel's tiles.
ml::ConstTensorView sample(const ml::ConstTensorView& tensor, int axis);
/// In C order.
std::vector<double> to_host(const Device& device, const ml::ConstTensorView& tensor);

/// The same GPU and stream, with the kernels that other GPUs run. A CPU stays as it is.
Device without_hopper_kernels(const Device& device);

}  // namespace gridkeel::bench

#pragma once

// Dense matrix products. Each call enqueues its work and returns. Sums are taken in float, or in double for
// double; on Hopper each run of 128 8-bit terms is first summed in about 13 bits. The same values, strides
// and alignment give the same bits on one device.

#include <cstdint>
#include <optional>

#include "gridkeel/ml/activation.hpp"
#include "gridkeel/ml/tensor.hpp"

namespace gridkeel::ml {

/// C = activation(alpha a_scale b_scale A B + beta C + bias). The three tensors broadcast to C's shape by
/// NumPy's rule: [n] holds a value for each column, [m, 1] for each row, and [1] one for all.
struct GemmOptions {
  double alpha = 1;
  /// With 0, C is not read.
  double beta = 0;
  /// Of C's type, or float.
  std::optional<ConstTensorView> bias = {};
  Activation activation = Activation::none;
  /// Floats that undo a quantisation: one for A or for each of its rows, and one for B or for each of its
  /// columns.
  std::optional<ConstTensorView> a_scale = {}, b_scale = {};
};

/// A is [m, k], B is [k, n] and C is [m, n], with any strides, so a transpose is `a.transposed()`. A batch is
/// one more axis in front; an A or a B without it, or with an extent of 1 there, serves the whole batch.
///
///     A and B                          C
///     double, float                    the same
///     Half, BFloat16                   the same, or float
///     either 8-bit type, each          Half, BFloat16 or float
void gemm(const Device& device, const ConstTensorView& a, const ConstTensorView& b, const TensorView& c,
          const GemmOptions& options = {});

/// Later releases may add paths, and send a product down another.
enum class GemmPath : std::uint8_t { cpu, matrix_vector, hopper_tensor_cores, register_tiles, cublas };

/// Which kernel gemm() runs for these arguments.
GemmPath gemm_path(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                   const ConstTensorView& c);

/// gemm() with the vectors x [k] for B and y [m] for C, or batches of them. The options' tensors broadcast to
/// y's shape.
void gemv(const Device& device, const ConstTensorView& a, const ConstTensorView& x, const TensorView& y,
          const GemmOptions& options = {});

/// The part of a square matrix that is read, its diagonal included.
enum class Triangle : std::uint8_t { lower, upper };
/// A unit diagonal holds ones, and is not read.
enum class Diagonal : std::uint8_t { stored, unit };

// For these two, B A is the transpose of A' B': pass all three transposed, and the other triangle.

/// gemm() with the symmetric A of which `triangle` is stored.
void symmetric_product(const Device& device, const ConstTensorView& a, Triangle triangle,
                       const ConstTensorView& b, const TensorView& c, const GemmOptions& options = {});

/// gemm() with the A that is zero outside `triangle`.
void triangular_product(const Device& device, const ConstTensorView& a, Triangle triangle, Diagonal diagonal,
                        const ConstTensorView& b, const TensorView& c, const GemmOptions& options = {});

/// The mode product: out[..., j, ...] = the sum over i of matrix[j, i] tensor[..., i, ...], with i and j on
/// `axis`. The types are gemm()'s.
void tensor_times_matrix(const Device& device, const ConstTensorView& tensor, int axis,
                         const ConstTensorView& matrix, const TensorView& out);

/// A linear layer with a low-rank adaptation, laid out as in PyTorch.
struct LoraLayer {
  ConstTensorView weight;  ///< [outputs, inputs]
  ConstTensorView down;    ///< [rank, inputs]
  ConstTensorView up;      ///< [outputs, rank]
  /// LoRA's alpha over the rank.
  double scale = 1;
  std::optional<ConstTensorView> bias = {};  ///< [outputs]
  Activation activation = Activation::none;
};

/// y = activation(x weight' + scale (x down') up' + bias) for x [rows, inputs] and y [rows, outputs], or
/// batches of them. All have one type of 16 bits or more, though the bias may be float. x down' and the
/// second term are rounded to that type.
void lora_linear(const Device& device, const ConstTensorView& x, const LoraLayer& layer, const TensorView& y);

}  // namespace gridkeel::ml

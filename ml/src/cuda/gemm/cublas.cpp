// cuBLAS stores by column, so it is asked for C' = B' A'.

#include "cuda/cublas.hpp"

#include <algorithm>

#include "cuda/gemm/kernels.hpp"
#include "cuda/gemm/operand.hpp"
#include "gridkeel/core/detail/shared_memory.cuh"
#include "gridkeel/core/detail/vendor_handles.hpp"

namespace gridkeel::ml {
namespace {

constexpr Index cublas_workspace_bytes = 4 << 20;

cublasHandle_t handle_of(const Device& device) {
  std::shared_ptr<void>& kept = detail::blas_handle(device);
  if (!kept) {
    cublasHandle_t handle = nullptr;
    check_cublas(cublasCreate(&handle));
    std::shared_ptr<void> owned(handle, cublasDestroy);
    check_cublas(cublasSetStream(handle, device.stream()));
    check_cublas(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    kept = std::move(owned);
  }
  return static_cast<cublasHandle_t>(kept.get());
}

cudaDataType cuda_type(ElementType type) {
  switch (type) {
    case ElementType::float64:
      return CUDA_R_64F;
    case ElementType::float16:
      return CUDA_R_16F;
    case ElementType::bfloat16:
      return CUDA_R_16BF;
    default:
      return CUDA_R_32F;
  }
}

/// A type that holds every value exactly, and that cuBLAS multiplies on this GPU in any shape.
ElementType working_type(const Device& device, ElementType type) {
  if (bytes_of(type) == 1) return ElementType::float16;
  const bool lacks_bfloat16 = detail::gpu_attribute(device, cudaDevAttrComputeCapabilityMajor) < 8;
  return type == ElementType::bfloat16 && lacks_bfloat16 ? ElementType::float32 : type;
}

/// The leading dimension, if the matrices have whole rows that do not overlap.
std::optional<Index> pitch_of(const ConstTensorView& matrices) {
  const Index columns = matrices.extent(-1), pitch = matrices.extent(-2) == 1 ? columns : matrices.stride(-2);
  if ((columns > 1 && matrices.stride(-1) != 1) || pitch < columns) return {};
  return pitch;
}

/// [batch, 1, row, column] as cuBLAS takes it: where it lies, or else as a copy.
struct Operand {
  std::optional<ScratchTensor> copy;
  ConstTensorView stored;
  cublasOperation_t operation = CUBLAS_OP_N;

  Operand(const Device& device, const ConstTensorView& given, ElementType type) : stored(given) {
    if (!pitch_of(given) && pitch_of(given.transposed())) {
      stored = given.transposed();
      operation = CUBLAS_OP_T;
    }
    if (type != stored.type() || !pitch_of(stored))
      stored = copy.emplace(copy_of(device, stored, type)).view();
  }

  Index batch_stride() const { return stored.extent(0) == 1 ? 0 : stored.stride(0); }
};

template <class Real>
void multiply_as(const Device& device, const Product& product) {
  const ElementType type = working_type(device, product.a.type);
  const Operand a(device, lines_of_a(device, product), type),
      b(device, lines_of_b(device, product).transposed(), type);
  const auto multiply_into = [&](const ConstTensorView& c, Real alpha, Real beta) {
    // Without one, cuBLAS would allocate for itself, outside the device's allocator and its limit.
    Buffer<std::byte> workspace(device, cublas_workspace_bytes);
    const detail::DeviceScope scope(device);
    check_cublas(cublasSetWorkspace(handle_of(device), workspace.data(), cublas_workspace_bytes));
    check_cublas(cublasGemmStridedBatchedEx_64(
        handle_of(device), b.operation, a.operation, product.columns, product.rows, product.depth, &alpha,
        b.stored.data(), cuda_type(type), *pitch_of(b.stored), b.batch_stride(), a.stored.data(),
        cuda_type(type), *pitch_of(a.stored), a.batch_stride(), &beta, const_cast<void*>(c.data()),
        cuda_type(c.type()), *pitch_of(c), c.stride(0), product.batches,
        std::is_same_v<Real, double> ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  };

  const ConstTensorView c = as_tensor(device, product, product.c, product.rows, product.columns);
  const bool is_plain =
      !product.bias && !product.a_scale && !product.b_scale && product.activation == Activation::none;
  // Some of cuBLAS's kernels round A B to 16 bits before they add C.
  const bool rounds_once = bytes_of(c.type()) >= 4 || (c.type() == type && product.beta == 0);
  if (is_plain && pitch_of(c) && rounds_once) {
    return multiply_into(c, static_cast<Real>(product.alpha), static_cast<Real>(product.beta));
  }
  const Buffer<Real> sums(device, product.size());
  multiply_into({sums, {product.batches, 1, product.rows, product.columns}}, 1, 0);
  finish_product(device, product, sums.data(), 1);
}

}  // namespace

void multiply_with_cublas(const Device& device, const Product& product) {
  if (product.c.type == ElementType::float64) return multiply_as<double>(device, product);
  multiply_as<float>(device, product);
}

}  // namespace gridkeel::ml

#include "layers/cudnn_peer.hpp"

#include "skipped.hpp"

#if GRIDKEEL_HAS_CUDNN

#include <cudnn.h>

#include <algorithm>
#include <memory>
#include <string>

#include "gridkeel/core/detail/execution.hpp"

namespace gridkeel::bench {
namespace {

constexpr Index most_workspace_bytes = Index{4} << 30;
constexpr int most_algorithms = 32;
/// An algorithm that the search finds so many times slower than the best is not tried again.
constexpr float worst_slowdown = 2;

void check_cudnn(cudnnStatus_t status) {
  if (status != CUDNN_STATUS_SUCCESS) throw Skipped(std::string("cuDNN: ") + cudnnGetErrorString(status));
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudnnStatus_t (*)(Handle)>;

template <class Handle>
Owned<Handle> own(cudnnStatus_t (*create)(Handle*), cudnnStatus_t (*destroy)(Handle)) {
  Handle handle = nullptr;
  check_cudnn(create(&handle));
  return {handle, destroy};
}

cudnnDataType_t cudnn_type(ml::ElementType type) {
  if (type == ml::ElementType::float32) return CUDNN_DATA_FLOAT;
  return type == ml::ElementType::float16 ? CUDNN_DATA_HALF : CUDNN_DATA_BFLOAT16;
}

/// cuDNN has no convolution along one axis, so a line becomes a plane with one row.
struct Shape {
  explicit Shape(const ml::ConstTensorView& tensor) {
    for (int axis = 0; axis < tensor.rank(); ++axis) {
      extents.push_back(static_cast<int>(tensor.extent(axis)));
      strides.push_back(static_cast<int>(tensor.stride(axis)));
    }
    if (tensor.rank() == 3) {
      strides.insert(strides.begin() + 2, extents[2] * strides[2]);
      extents.insert(extents.begin() + 2, 1);
    }
  }

  int rank() const { return static_cast<int>(extents.size()); }

  std::vector<int> extents, strides;
};

Owned<cudnnTensorDescriptor_t> describe_tensor(const ml::ConstTensorView& tensor) {
  auto descriptor = own(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  const Shape shape(tensor);
  check_cudnn(cudnnSetTensorNdDescriptor(descriptor.get(), cudnn_type(tensor.type()), shape.rank(),
                                         shape.extents.data(), shape.strides.data()));
  return descriptor;
}

Owned<cudnnFilterDescriptor_t> describe_weight(const ConvolutionCall& call) {
  auto descriptor = own(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
  const Shape shape(call.weight);
  check_cudnn(cudnnSetFilterNdDescriptor(descriptor.get(), cudnn_type(call.weight.type()),
                                         call.x.stride(1) == 1 ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW,
                                         shape.rank(), shape.extents.data()));
  return descriptor;
}

Owned<cudnnConvolutionDescriptor_t> describe_window(const ConvolutionCall& call) {
  auto descriptor = own(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor);
  const int axes = Shape(call.x).rank() - 2;
  std::vector<int> padding(axes, static_cast<int>(call.padding)), stride(axes, static_cast<int>(call.stride));
  const std::vector<int> dilation(axes, 1);
  if (call.x.rank() == 3) {
    padding[0] = 0;
    stride[0] = 1;
  }
  check_cudnn(cudnnSetConvolutionNdDescriptor(descriptor.get(), axes, padding.data(), stride.data(),
                                              dilation.data(), CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
  check_cudnn(cudnnSetConvolutionGroupCount(descriptor.get(), static_cast<int>(call.groups)));
  return descriptor;
}

struct Offer {
  int algorithm;
  cudnnMathType_t math;
  float ms;
};

class Plan {
 public:
  Plan(const Device& device, const ConvolutionCall& call)
      : device_(device),
        call_(call),
        handle_(own(cudnnCreate, cudnnDestroy)),
        x_(describe_tensor(call.x)),
        y_(describe_tensor(call.y)),
        weight_(describe_weight(call)),
        window_(describe_window(call)),
        workspace_(device, std::min(most_workspace_bytes, device.available_memory() / 4)) {
    check_cudnn(cudnnSetStream(handle_.get(), device.stream()));
  }

  /// The fastest first.
  std::vector<Offer> search() {
    set_math(CUDNN_TENSOR_OP_MATH);
    void *x = call_.x.data(), *weight = call_.weight.data(), *y = call_.y.data();
    if (call_.pass == ConvolutionPass::forward) {
      return search_with<cudnnConvolutionFwdAlgoPerf_t>(cudnnFindConvolutionForwardAlgorithmEx, x_.get(), x,
                                                        weight_.get(), weight, window_.get(), y_.get(), y);
    }
    if (call_.pass == ConvolutionPass::x_gradient) {
      return search_with<cudnnConvolutionBwdDataAlgoPerf_t>(cudnnFindConvolutionBackwardDataAlgorithmEx,
                                                            weight_.get(), weight, y_.get(), y, window_.get(),
                                                            x_.get(), x);
    }
    return search_with<cudnnConvolutionBwdFilterAlgoPerf_t>(cudnnFindConvolutionBackwardFilterAlgorithmEx,
                                                            x_.get(), x, y_.get(), y, window_.get(),
                                                            weight_.get(), weight);
  }

  cudnnStatus_t run(const Offer& offer) {
    const detail::DeviceScope scope(device_);
    set_math(offer.math);
    const float one = 1, zero = 0;
    void *x = call_.x.data(), *weight = call_.weight.data(), *y = call_.y.data();
    if (call_.pass == ConvolutionPass::forward) {
      return cudnnConvolutionForward(handle_.get(), &one, x_.get(), x, weight_.get(), weight, window_.get(),
                                     static_cast<cudnnConvolutionFwdAlgo_t>(offer.algorithm),
                                     workspace_.data(), workspace_.size(), &zero, y_.get(), y);
    }
    if (call_.pass == ConvolutionPass::x_gradient) {
      return cudnnConvolutionBackwardData(handle_.get(), &one, weight_.get(), weight, y_.get(), y,
                                          window_.get(),
                                          static_cast<cudnnConvolutionBwdDataAlgo_t>(offer.algorithm),
                                          workspace_.data(), workspace_.size(), &zero, x_.get(), x);
    }
    return cudnnConvolutionBackwardFilter(handle_.get(), &one, x_.get(), x, y_.get(), y, window_.get(),
                                          static_cast<cudnnConvolutionBwdFilterAlgo_t>(offer.algorithm),
                                          workspace_.data(), workspace_.size(), &zero, weight_.get(), weight);
  }

 private:
  /// For float, every other choice allows TF32.
  void set_math(cudnnMathType_t math) {
    const bool is_float = call_.x.type() == ml::ElementType::float32;
    check_cudnn(cudnnSetConvolutionMathType(window_.get(), is_float ? CUDNN_FMA_MATH : math));
  }

  template <class Result, class Find, class... Arguments>
  std::vector<Offer> search_with(Find find, Arguments... arguments) {
    std::vector<Result> results(most_algorithms);
    int count = 0;
    check_cudnn(find(handle_.get(), arguments..., most_algorithms, &count, results.data(), workspace_.data(),
                     workspace_.size()));
    results.resize(count);
    std::vector<Offer> offers;
    for (const Result& result : results) {
      if (result.status == CUDNN_STATUS_SUCCESS)
        offers.push_back({result.algo, result.mathType, result.time});
    }
    return offers;
  }

  Device device_;
  ConvolutionCall call_;
  Owned<cudnnHandle_t> handle_;
  Owned<cudnnTensorDescriptor_t> x_, y_;
  Owned<cudnnFilterDescriptor_t> weight_;
  Owned<cudnnConvolutionDescriptor_t> window_;
  Buffer<std::byte> workspace_;
};

}  // namespace

std::vector<CudnnAlgorithm> cudnn_algorithms(const Device& device, const ConvolutionCall& call) {
  if (device.backend() != Backend::cuda) throw Skipped("cuDNN needs a GPU");
  const detail::DeviceScope scope(device);
  const auto plan = std::make_shared<Plan>(device, call);
  device.synchronize();
  const std::vector<Offer> offers = plan->search();
  std::vector<CudnnAlgorithm> algorithms;
  for (const Offer& offer : offers) {
    if (offer.ms > worst_slowdown * offers[0].ms && !algorithms.empty()) break;
    if (plan->run(offer) != CUDNN_STATUS_SUCCESS) continue;
    algorithms.push_back({offer.algorithm, [plan, offer] { check_cudnn(plan->run(offer)); }});
  }
  if (algorithms.empty()) throw Skipped("cuDNN has no algorithm for this convolution on this GPU");
  return algorithms;
}

}  // namespace gridkeel::bench

#else

namespace gridkeel::bench {

std::vector<CudnnAlgorithm> cudnn_algorithms(const Device&, const ConvolutionCall&) {
  throw Skipped("cuDNN was left out of this build");
}

}  // namespace gridkeel::bench

#endif

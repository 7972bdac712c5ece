#include "cuda/graph.hpp"

#include <memory>

#include "gridkeel/core/detail/cuda.cuh"

namespace gridkeel::detail {

std::function<void()> record_graph(cudaStream_t stream, const std::function<void()>& work) {
  if (stream == nullptr || stream == cudaStreamLegacy) return {};
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "starting a graph");
  cudaGraph_t recorded = nullptr;
  try {
    work();
  } catch (...) {
    if (cudaStreamEndCapture(stream, &recorded) == cudaSuccess) cudaGraphDestroy(recorded);
    cudaGetLastError();
    throw;
  }
  check_cuda(cudaStreamEndCapture(stream, &recorded), "recording an operator that was declared capturable");
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> graph(recorded, cudaGraphDestroy);

  cudaGraphExec_t instance = nullptr;
  check_cuda(cudaGraphInstantiate(&instance, graph.get(), 0), "preparing a graph");
  return [stream, runnable = std::shared_ptr<CUgraphExec_st>(instance, cudaGraphExecDestroy)] {
    check_cuda(cudaGraphLaunch(runnable.get(), stream), "launching a graph");
  };
}

}  // namespace gridkeel::detail

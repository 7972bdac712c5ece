#include <cuda_runtime.h>

#include <memory>

#include "cuda/cuda_status.hpp"
#include "cuda/graph_loop.hpp"

namespace gridkeel::detail {
namespace {

__global__ void do_nothing() {}

}  // namespace

cudaError_t probe_kernel_image() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, do_nothing);
}

#if CUDART_VERSION >= 12040
namespace {

using Graph = std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)>;
using RunnableGraph = std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)>;

__global__ void set_condition(cudaGraphConditionalHandle condition, const int* proceed) {
  cudaGraphSetConditional(condition, *proceed != 0 ? 1 : 0);
}

bool can_capture(cudaStream_t stream) {
  int driver = 0;
  check_cuda(cudaDriverGetVersion(&driver), "reading the driver's version");
  return driver >= 12040 && stream != nullptr && stream != cudaStreamLegacy;
}

/// Records into `graph` whatever `work` enqueues.
void capture(cudaStream_t stream, cudaGraph_t graph, const std::function<void()>& work) {
  check_cuda(
      cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeThreadLocal),
      "starting a graph");
  cudaGraph_t captured = nullptr;
  try {
    work();
  } catch (...) {
    cudaStreamEndCapture(stream, &captured);
    cudaGetLastError();
    throw;
  }
  check_cuda(cudaStreamEndCapture(stream, &captured), "recording an operator that was declared capturable");
}

/// Appends a loop to a graph of one node, and returns its empty body.
cudaGraph_t append_loop(cudaGraph_t graph, cudaGraphConditionalHandle condition) {
  cudaGraphNode_t first = nullptr;
  std::size_t count = 1;
  check_cuda(cudaGraphGetNodes(graph, &first, &count), "building a graph");
  cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
  loop.conditional.handle = condition;
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
  check_cuda(cudaGraphAddNode(&node, graph, &first, nullptr, 1, &loop), "building a graph");
#else
  check_cuda(cudaGraphAddNode(&node, graph, &first, 1, &loop), "building a graph");
#endif
  return loop.conditional.phGraph_out[0];
}

}  // namespace

bool enqueue_graph_loop(cudaStream_t stream, const int* proceed, const std::function<void()>& step) {
  if (!can_capture(stream)) return false;
  cudaGraph_t new_graph = nullptr;
  check_cuda(cudaGraphCreate(&new_graph, 0), "creating a graph");
  const Graph graph(new_graph, cudaGraphDestroy);
  cudaGraphConditionalHandle condition{};
  check_cuda(cudaGraphConditionalHandleCreate(&condition, graph.get()), "creating a graph");

  const auto test = [&] { set_condition<<<1, 1, 0, stream>>>(condition, proceed); };
  capture(stream, graph.get(), test);
  capture(stream, append_loop(graph.get(), condition), [&] {
    step();
    test();
  });

  cudaGraphExec_t new_runnable = nullptr;
  check_cuda(cudaGraphInstantiate(&new_runnable, graph.get()), "preparing a graph");
  const RunnableGraph runnable(new_runnable, cudaGraphExecDestroy);  // CUDA frees it once it has run.
  check_cuda(cudaGraphLaunch(runnable.get(), stream), "launching a graph");
  return true;
}
#else
bool enqueue_graph_loop(cudaStream_t, const int*, const std::function<void()>&) { return false; }
#endif

}  // namespace gridkeel::detail

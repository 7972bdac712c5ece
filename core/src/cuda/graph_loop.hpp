#pragma once

#include <cuda_runtime_api.h>

#include <functional>

namespace gridkeel::detail {

/// Enqueues `while (*proceed) step()` as one graph. False, with nothing done, where the stream cannot be
/// captured or CUDA is older than 12.4, which brought loops to graphs.
bool enqueue_graph_loop(cudaStream_t stream, const int* proceed, const std::function<void()>& step);

/// Whether this build holds code that the current GPU can run.
cudaError_t probe_kernel_image();

}  // namespace gridkeel::detail

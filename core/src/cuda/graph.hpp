#pragma once

#include <cuda_runtime_api.h>

#include <functional>

namespace gridkeel::detail {

/// Records what `work` enqueues, without running it, and returns a function that enqueues it again as one
/// graph. Empty, with `work` not called, for the legacy stream, which cannot be recorded.
std::function<void()> record_graph(cudaStream_t stream, const std::function<void()>& work);

}  // namespace gridkeel::detail

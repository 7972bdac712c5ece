#pragma once

// What an application that calls gridkeel has of its own.

#include <cuda_runtime_api.h>

#include <map>
#include <memory>

#include "support/devices.hpp"

namespace gridkeel::testing {

inline auto non_blocking_stream() {
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  return std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>(stream, cudaStreamDestroy);
}

struct CountingAllocator final : Allocator {
  explicit CountingAllocator(CudaStream stream) : expected_stream(stream) {}

  void* allocate(std::size_t bytes, CudaStream stream) override {
    void* memory = nullptr;
    if (exhausted || cudaMalloc(&memory, bytes) != cudaSuccess) return nullptr;
    if (stream != expected_stream) ++wrong_calls;
    ++allocations;
    live[memory] = bytes;
    return memory;
  }

  void deallocate(void* memory, std::size_t bytes, CudaStream stream) noexcept override {
    const auto block = live.extract(memory);
    if (stream != expected_stream || block.empty() || block.mapped() != bytes) ++wrong_calls;
    cudaStreamSynchronize(stream);
    cudaFree(memory);
  }

  CudaStream expected_stream;
  bool exhausted = false;
  int allocations = 0;
  int wrong_calls = 0;
  std::map<void*, std::size_t> live;
};

}  // namespace gridkeel::testing

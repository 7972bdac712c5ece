#pragma once

#include <string>
#include <vector>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/error.hpp"
#include "gridkeel/jit/objective.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"

#if GRIDKEEL_HAS_CUDA
#include "cuda/nvrtc_compiler.hpp"
#endif

namespace gridkeel::testing {

struct Evaluation {
  double value;
  std::vector<double> gradient;

  friend bool operator==(const Evaluation&, const Evaluation&) = default;
};

template <class T>
Evaluation evaluate(const Device& device, const Objective<T>& objective, const std::vector<double>& x) {
  Buffer<T> gradient(device, std::ssize(x));
  const double value = objective(device, upload(device, std::vector<T>(x.begin(), x.end())), gradient);
  const std::vector<T> slopes = download(gradient);
  return {value, {slopes.begin(), slopes.end()}};
}

/// Whether NVRTC is there, with no GPU on which the tests would use it anyway.
inline bool has_idle_nvrtc() { return GRIDKEEL_HAS_CUDA && Device::cuda_count() == 0; }

/// Compiles for a GPU of compute capability 9.0, without one.
template <class T>
void compile_with_nvrtc([[maybe_unused]] const jit::Source& source, [[maybe_unused]] Index unknowns,
                        [[maybe_unused]] const jit::Data& data = {}) {
#if GRIDKEEL_HAS_CUDA
  const jit::detail::Settings settings{sizeof(T) == sizeof(double), unknowns,
                                       data.values.size() / data.columns, data.columns};
  const std::string image = jit::detail::compile_for_gpu(jit::detail::assemble(source, settings), 90);
  CHECK(image.starts_with("\177ELF"));
#endif
}

/// Where there is no GPU, it also checks once that the text compiles for one.
template <class T>
Objective<T> compile(const Device& device, const std::string& text, Index unknowns,
                     const jit::Data& data = {}) {
  const jit::Source source{text, "model.cpp"};
  if (has_idle_nvrtc() && device.space().kind == MemorySpace::Kind::host) {
    compile_with_nvrtc<T>(source, unknowns, data);
  }
  return jit::compile_objective<T>(device, source, unknowns, data);
}

}  // namespace gridkeel::testing

#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "prelude/call.hpp"
#include "program.hpp"

namespace gridkeel::jit::detail {

using gridkeel_prelude::detail::Call;

enum class Kernel : std::uint8_t { describe, evaluate, finish };

inline constexpr std::array kernel_names{"gridkeel_describe", "gridkeel_evaluate", "gridkeel_finish"};

/// A program that is compiled and loaded.
class Module {
 public:
  Module() = default;
  virtual ~Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  /// Enqueues one team or more.
  virtual void launch(const Device& device, Kernel kernel, Index teams, const Call& call) const = 0;
};

std::unique_ptr<Module> load_on_cpu(const Program& program);
/// Only in a build with CUDA.
std::unique_ptr<Module> load_on_gpu(const Device& device, const Program& program);

}  // namespace gridkeel::jit::detail

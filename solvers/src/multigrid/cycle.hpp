#pragma once

#include "multigrid/level.hpp"

namespace gridkeel::solvers {

/// y = A x.
template <class T>
void multiply(const Device& device, const LevelView<T>& level, Span<const T> x, Span<T> y);

/// A V-cycle from zero. It is symmetric and positive definite for any coefficient.
template <class T>
class Cycle {
 public:
  Cycle(Device device, std::vector<LevelView<T>> levels);
  void run(Span<const T> b, Span<T> u) { run_from(0, b, u); }

 private:
  struct Vectors {
    Buffer<T> spare, b, u;
  };

  void run_from(std::size_t level, Span<const T> b, Span<T> u);

  Device device_;
  std::vector<LevelView<T>> levels_;
  std::vector<Vectors> vectors_;
};

}  // namespace gridkeel::solvers

// A user's own kernels, run through the installed headers.

#include <gridkeel/core/launch.cuh>
#include <gridkeel/core/reduce.cuh>
#include <iostream>

// CMakeLists.txt makes each of these host-only in turn, and expects a compile error.
#ifndef SQUARE_RUNS_ON
#define SQUARE_RUNS_ON GK_HD
#endif
#ifndef LOAD_RUNS_ON
#define LOAD_RUNS_ON GK_HD
#endif

namespace gk = gridkeel;

struct Square {
  gk::Span<gk::Index> values;
  SQUARE_RUNS_ON void operator()(gk::Index i) const { values[i] = i * i; }
};

struct Load {
  gk::Span<const gk::Index> values;
  LOAD_RUNS_ON gk::Index operator()(gk::Index i) const { return values[i]; }
};

int main() {
  constexpr gk::Index n = 1000;
  const auto device = gk::Device::best();
  auto values = gk::zeros<gk::Index>(device, n);
  gk::for_each(device, n, Square{values});
  const gk::Index sum = gk::transform_reduce(device, n, gk::Index{0}, gk::Plus{}, Load{values});
  std::cout << "sum of squares on " << device.name() << ": " << sum << '\n';
  return sum == (n - 1) * n * (2 * n - 1) / 6 ? 0 : 1;
}

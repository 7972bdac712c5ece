#include <vector>

#include "gridkeel/core/launch.cuh"
#include "gridkeel/core/random.hpp"
#include "gridkeel/core/vector_ops.hpp"
#include "mri/largest_eigenvalue.hpp"

namespace gridkeel::mri {
namespace {

// A constant, which is close to the answer where the centre of k-space is crowded, plus noise for all else.
struct StartingVector {
  Span<Value> vector;

  GK_HD void operator()(Index i) const {
    const RandomBits bits = philox(0, i);
    vector[i] = {4 * uniform_float(bits.word[0]) - 1, 4 * uniform_float(bits.word[1]) - 2};
  }
};

/// Bisects for the least bound at which (bound - T) has positive pivots, T being symmetric and tridiagonal.
double largest_of_tridiagonal(const std::vector<double>& diagonal, const std::vector<double>& beside) {
  const auto lies_above = [&](double bound) {
    double pivot = 1;
    for (std::size_t i = 0; i < diagonal.size(); ++i) {
      pivot = bound - diagonal[i] - beside[i] * beside[i] / pivot;
      if (!(pivot > 0)) return false;
    }
    return true;
  };
  double low = 0;
  double high = 0;
  for (const double entry : diagonal) high += entry;
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    (lies_above(middle) ? high : low) = middle;
  }
  return high;
}

}  // namespace

double largest_eigenvalue(const LinearOperator<Value>& a) {
  constexpr int least_steps = 5;
  constexpr int most_steps = 16;
  constexpr double settled = 0.01;
  const Device& device = a.device();
  Buffer<Value> previous = zeros<Value>(device, a.rows());
  Buffer<Value> current(device, a.rows());
  Buffer<Value> next(device, a.rows());
  for_each(device, a.rows(), StartingVector{current});
  scale(device, static_cast<float>(1 / norm(device, current)), current);

  std::vector<double> diagonal;
  std::vector<double> beside{0};
  double estimate = 0;
  for (int step = 1; step <= most_steps; ++step) {
    a.apply(current, next);
    diagonal.push_back(dot(device, current, next).real());
    const double before = std::exchange(estimate, largest_of_tridiagonal(diagonal, beside));
    if (step >= least_steps && estimate - before <= settled * estimate) break;

    axpy(device, static_cast<float>(-diagonal.back()), current, next);
    axpy(device, static_cast<float>(-beside.back()), previous, next);
    beside.push_back(norm(device, next));
    if (!(beside.back() > 1e-4 * estimate)) break;  // The vectors so far span an invariant subspace.
    scale(device, static_cast<float>(1 / beside.back()), next);
    std::swap(previous, current);
    std::swap(current, next);
  }
  return estimate;
}

}  // namespace gridkeel::mri

#include "cuda/periodic_poisson.hpp"

#include <cufft.h>

#include <algorithm>

#include "gridkeel/core/error.hpp"
#include "gridkeel/core/launch.cuh"

namespace gridkeel::solvers {
namespace {

void check_cufft(cufftResult status) {
  if (status == CUFFT_ALLOC_FAILED) throw OutOfMemory("cuFFT ran out of memory in a Poisson solver");
  if (status != CUFFT_SUCCESS) {
    throw DeviceError("cuFFT failed with status " + std::to_string(status) + " in a Poisson solver");
  }
}

class RealPlan {
 public:
  RealPlan() { check_cufft(cufftCreate(&handle_)); }
  ~RealPlan() { cufftDestroy(handle_); }
  RealPlan(const RealPlan&) = delete;
  RealPlan& operator=(const RealPlan&) = delete;

  /// Returns the bytes of scratch that it needs.
  Index make(const PoissonBox& box, cufftType type) const {
    std::vector<long long> sizes;
    for (int axis = 2; axis >= 0; --axis) {
      if (box.axes[axis].size > 1) sizes.push_back(box.axes[axis].size);
    }
    std::size_t bytes = 0;
    check_cufft(cufftSetAutoAllocation(handle_, 0));
    check_cufft(cufftMakePlanMany64(handle_, static_cast<int>(sizes.size()), sizes.data(), nullptr, 1, 0,
                                    nullptr, 1, 0, type, 1, &bytes));
    return static_cast<Index>(bytes);
  }

  operator cufftHandle() const { return handle_; }

 private:
  cufftHandle handle_{};
};

template <class T>
struct Workspace {
  RealPlan forward, backward;
  Buffer<Complex<T>> modes;
  Buffer<std::byte> scratch;
};

template <class T>
struct DivideMode {
  LineTransform<T> x, y, z;
  T shift, scale;
  Span<Complex<T>> modes;

  GK_HD void operator()(Index i) const {
    const Index width = x.points / 2 + 1;
    const Index row = i / width;
    const Complex<T> mode = modes[i];
    modes[i] = scale * mode *
               response(x.eigenvalue(i % width) + y.eigenvalue(row % y.points) +
                        z.eigenvalue(row / y.points) + shift);
  }
};

}  // namespace

template <class T>
PeriodicSolver<T> make_periodic_solver(const Device& device, const PoissonBox& box,
                                       const Spectrum<T>& spectrum) {
  constexpr bool single = std::is_same_v<T, float>;
  constexpr Index narrowest = 16;  // Below this a spectrum is notably larger than the grid.
  const Index width = box.axes[0].size;
  if (width < narrowest) return {};
  const detail::DeviceScope scope(device);
  const auto space = std::make_shared<Workspace<T>>();
  const Index modes = box.points() / width * (width / 2 + 1);
  const Index scratch_bytes = std::max(space->forward.make(box, single ? CUFFT_R2C : CUFFT_D2Z),
                                       space->backward.make(box, single ? CUFFT_C2R : CUFFT_Z2D));
  if (scratch_bytes > modes * Index{sizeof(Complex<T>)}) return {};
  space->modes = Buffer<Complex<T>>(device, modes);
  space->scratch = Buffer<std::byte>(device, scratch_bytes);
  for (const cufftHandle plan : {cufftHandle{space->forward}, cufftHandle{space->backward}}) {
    if (scratch_bytes > 0) check_cufft(cufftSetWorkArea(plan, space->scratch.data()));
    check_cufft(cufftSetStream(plan, device.stream()));
  }
  const DivideMode<T> divide{
      spectrum[0], spectrum[1], spectrum[2], static_cast<T>(box.shift), static_cast<T>(1 / box.volume()),
      space->modes};

  return [device, space, divide](Span<const T> f, Span<T> u) {
    const detail::DeviceScope solving(device);
    T* input = const_cast<T*>(f.data());  // A real transform into another array only reads it.
    auto* bins =
        reinterpret_cast<std::conditional_t<single, cufftComplex, cufftDoubleComplex>*>(space->modes.data());
    if constexpr (single) {
      check_cufft(cufftExecR2C(space->forward, input, bins));
    } else {
      check_cufft(cufftExecD2Z(space->forward, input, bins));
    }
    for_each(device, divide.modes.size(), divide);
    if constexpr (single) {
      check_cufft(cufftExecC2R(space->backward, bins, u.data()));
    } else {
      check_cufft(cufftExecZ2D(space->backward, bins, u.data()));
    }
  };
}

template PeriodicSolver<float> make_periodic_solver(const Device&, const PoissonBox&, const Spectrum<float>&);
template PeriodicSolver<double> make_periodic_solver(const Device&, const PoissonBox&,
                                                     const Spectrum<double>&);

}  // namespace gridkeel::solvers

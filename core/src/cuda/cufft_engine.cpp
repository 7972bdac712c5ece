#include <cufft.h>
#include <fmt/core.h>

#include <map>
#include <vector>

#include "fft_engine.hpp"
#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/detail/execution.hpp"
#include "gridkeel/core/error.hpp"

namespace gridkeel::detail {
namespace {

void check_cufft(cufftResult status, const char* doing, const GridShape& shape) {
  if (status == CUFFT_SUCCESS) return;
  const std::string task = fmt::format("{} a transform of {}", doing, to_string(shape));
  if (status == CUFFT_ALLOC_FAILED) throw OutOfMemory("cuFFT ran out of memory while " + task);
  throw DeviceError(fmt::format("cuFFT failed with status {} while {}", static_cast<int>(status), task));
}

class PlanHandle {
 public:
  explicit PlanHandle(const GridShape& shape) { check_cufft(cufftCreate(&handle_), "planning", shape); }
  ~PlanHandle() { cufftDestroy(handle_); }
  PlanHandle(const PlanHandle&) = delete;
  PlanHandle& operator=(const PlanHandle&) = delete;

  cufftHandle get() const { return handle_; }

 private:
  cufftHandle handle_{};
};

template <class T>
class CufftEngine final : public FftEngine<T> {
 public:
  CufftEngine(Device device, const GridShape& shape, bool interleaved)
      : device_(std::move(device)), shape_(shape), interleaved_(interleaved) {}

  ~CufftEngine() override {
    const DeviceScope scope(device_);
    plans_.clear();
  }
  CufftEngine(const CufftEngine&) = delete;
  CufftEngine& operator=(const CufftEngine&) = delete;

  void transform(Complex<T>* data, Index count, int sign) override {
    const DeviceScope scope(device_);
    auto found = plans_.find(count);
    if (found == plans_.end()) found = plans_.emplace(count, make_plan(count)).first;
    const cufftHandle handle = found->second.handle->get();
    const int direction = sign < 0 ? CUFFT_FORWARD : CUFFT_INVERSE;
    if constexpr (single) {
      auto* values = reinterpret_cast<cufftComplex*>(data);
      check_cufft(cufftExecC2C(handle, values, values, direction), "running", shape_);
    } else {
      auto* values = reinterpret_cast<cufftDoubleComplex*>(data);
      check_cufft(cufftExecZ2Z(handle, values, values, direction), "running", shape_);
    }
  }

  Index scratch_bytes(Index count) const override {
    const DeviceScope scope(device_);
    return lay_out(PlanHandle(shape_).get(), count);
  }

 private:
  static constexpr bool single = std::is_same_v<T, float>;

  struct Plan {
    std::unique_ptr<PlanHandle> handle;
    Buffer<std::byte>
        work_area;  // Ours, so that it comes from the device's allocator and counts in its limit.
  };

  /// Returns the bytes of work area that the plan needs.
  Index lay_out(cufftHandle handle, Index count) const {
    std::vector<long long> sizes;
    for (int axis = shape_.rank() - 1; axis >= 0; --axis) {
      if (shape_[axis] > 1) sizes.push_back(shape_[axis]);
    }
    const long long stride = interleaved_ ? count : 1;
    const long long distance = interleaved_ ? 1 : shape_.count();

    std::size_t work_bytes = 0;
    check_cufft(cufftSetAutoAllocation(handle, 0), "planning", shape_);
    check_cufft(cufftMakePlanMany64(handle, static_cast<int>(sizes.size()), sizes.data(), sizes.data(),
                                    stride, distance, sizes.data(), stride, distance,
                                    single ? CUFFT_C2C : CUFFT_Z2Z, count, &work_bytes),
                "planning", shape_);
    return static_cast<Index>(work_bytes);
  }

  Plan make_plan(Index count) const {
    Plan plan{std::make_unique<PlanHandle>(shape_), {}};
    const cufftHandle handle = plan.handle->get();
    plan.work_area = Buffer<std::byte>(device_, lay_out(handle, count));
    if (!plan.work_area.empty())
      check_cufft(cufftSetWorkArea(handle, plan.work_area.data()), "planning", shape_);
    check_cufft(cufftSetStream(handle, device_.stream()), "planning", shape_);
    return plan;
  }

  Device device_;
  GridShape shape_;
  bool interleaved_;
  std::map<Index, Plan> plans_;  // By the number of arrays.
};

}  // namespace

template <class T>
std::unique_ptr<FftEngine<T>> make_cufft_engine(const Device& device, const GridShape& shape,
                                                bool interleaved) {
  return std::make_unique<CufftEngine<T>>(device, shape, interleaved);
}

template std::unique_ptr<FftEngine<float>> make_cufft_engine(const Device&, const GridShape&, bool);
template std::unique_ptr<FftEngine<double>> make_cufft_engine(const Device&, const GridShape&, bool);

}  // namespace gridkeel::detail

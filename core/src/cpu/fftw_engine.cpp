// Transforms axis by axis. Each thread gathers a few neighbouring lines into a buffer that stays in its
// cache, and runs a single-threaded FFTW plan there. That is faster than FFTW's unmeasured strided plans, and
// the bits do not depend on the number of threads or on the alignment of the data.

#include <fftw3.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <mutex>
#include <new>
#include <vector>

#include "fft_engine.hpp"
#include "gridkeel/core/detail/execution.hpp"
#include "gridkeel/core/error.hpp"

namespace gridkeel::detail {
namespace {

template <class T>
struct Fftw;

template <>
struct Fftw<float> {
  using Value = fftwf_complex;
  using Plan = fftwf_plan_s;
  static constexpr auto plan = fftwf_plan_dft_1d;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

template <>
struct Fftw<double> {
  using Value = fftw_complex;
  using Plan = fftw_plan_s;
  static constexpr auto plan = fftw_plan_dft_1d;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};

/// FFTW's planner is not thread-safe.
std::mutex planner_mutex;

/// Lines of one length, each aligned as FFTW planned for.
template <class T>
class LineBuffer {
 public:
  // The extra cache line keeps lines whose length is a power of two out of one cache set.
  LineBuffer(Index lines, Index length)
      : pitch_((ceil_div(length, per_cache_line) + 1) * per_cache_line),
        values_(static_cast<Complex<T>*>(::operator new(lines * pitch_ * sizeof(Complex<T>), alignment))) {}
  ~LineBuffer() { ::operator delete(values_, alignment); }
  LineBuffer(const LineBuffer&) = delete;
  LineBuffer& operator=(const LineBuffer&) = delete;

  Complex<T>* operator[](Index line) const { return values_ + line * pitch_; }
  auto* for_fftw(Index line) const { return reinterpret_cast<typename Fftw<T>::Value*>((*this)[line]); }

 private:
  static constexpr std::align_val_t alignment{64};
  static constexpr Index per_cache_line = 64 / sizeof(Complex<T>);

  Index pitch_;
  Complex<T>* values_;
};

template <class T>
struct DestroyPlan {
  void operator()(typename Fftw<T>::Plan* plan) const {
    const std::lock_guard lock(planner_mutex);
    Fftw<T>::destroy(plan);
  }
};

template <class T>
using LinePlan = std::unique_ptr<typename Fftw<T>::Plan, DestroyPlan<T>>;

template <class T>
LinePlan<T> plan_line(Index length, int sign) {
  if (length > std::numeric_limits<int>::max()) {
    throw InvalidArgument(fmt::format("Fft: an axis of {} cells is longer than 2^31 - 1", length));
  }
  const LineBuffer<T> lines(2, length);
  const std::lock_guard lock(planner_mutex);
  return LinePlan<T>(
      Fftw<T>::plan(static_cast<int>(length), lines.for_fftw(0), lines.for_fftw(1), sign, FFTW_ESTIMATE));
}

template <class T>
class FftwEngine final : public FftEngine<T> {
 public:
  FftwEngine(Device device, const GridShape& shape, bool interleaved)
      : device_(std::move(device)), shape_(shape), interleaved_(interleaved) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      forward_.push_back(plan_line<T>(shape[axis], FFTW_FORWARD));
      backward_.push_back(plan_line<T>(shape[axis], FFTW_BACKWARD));
    }
  }

  void transform(Complex<T>* data, Index count, int sign) override {
    Index stride = interleaved_ ? count : 1;
    for (int axis = 0; axis < shape_.rank(); ++axis) {
      const Index length = shape_[axis];
      const LinePlan<T>& plan = (sign < 0 ? forward_ : backward_)[axis];
      if (length > 1) transform_axis(data, count * shape_.count() / (length * stride), length, stride, plan);
      stride *= length;
    }
  }

 private:
  /// Transforms the middle axis of data[slabs][length][stride].
  void transform_axis(Complex<T>* data, Index slabs, Index length, Index stride,
                      const LinePlan<T>& plan) const {
    constexpr Index cells_per_task = Index{1} << 15;
    const Index group = std::min<Index>(stride, 16);
    const Index groups_per_slab = ceil_div(stride, group);
    const Index grain = ceil_div(cells_per_task, group * length);
    for_each_range(device_, slabs * groups_per_slab, grain, [&](Index begin, Index end) {
      const LineBuffer<T> input(group, length);
      const LineBuffer<T> output(group, length);
      for (Index task = begin; task < end; ++task) {
        const Index first = task % groups_per_slab * group;
        const Index lines = std::min(group, stride - first);
        Complex<T>* const origin = data + task / groups_per_slab * length * stride + first;
        gather(origin, length, stride, lines, input);
        for (Index line = 0; line < lines; ++line) {
          Fftw<T>::execute(plan.get(), input.for_fftw(line), output.for_fftw(line));
        }
        scatter(output, length, stride, lines, origin);
      }
    });
  }

  static void gather(const Complex<T>* from, Index length, Index stride, Index lines,
                     const LineBuffer<T>& to) {
    if (stride == 1) {
      std::copy_n(from, length, to[0]);
      return;
    }
    for (Index i = 0; i < length; ++i) {
      for (Index line = 0; line < lines; ++line) to[line][i] = from[i * stride + line];
    }
  }

  static void scatter(const LineBuffer<T>& from, Index length, Index stride, Index lines, Complex<T>* to) {
    if (stride == 1) {
      std::copy_n(from[0], length, to);
      return;
    }
    for (Index i = 0; i < length; ++i) {
      for (Index line = 0; line < lines; ++line) to[i * stride + line] = from[line][i];
    }
  }

  Device device_;
  GridShape shape_;
  bool interleaved_;
  std::vector<LinePlan<T>> forward_, backward_;
};

}  // namespace

template <class T>
std::unique_ptr<FftEngine<T>> make_fftw_engine(const Device& device, const GridShape& shape,
                                               bool interleaved) {
  return std::make_unique<FftwEngine<T>>(device, shape, interleaved);
}

template std::unique_ptr<FftEngine<float>> make_fftw_engine(const Device&, const GridShape&, bool);
template std::unique_ptr<FftEngine<double>> make_fftw_engine(const Device&, const GridShape&, bool);

}  // namespace gridkeel::detail

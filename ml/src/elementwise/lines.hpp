#pragma once

// How the layer operators reach memory: along a line of a tensor, a run of up to 16 bytes at a time. Runs
// start where the leading tensor is aligned, so the first and the last may overhang the line. A tensor that
// is aligned there too moves in one instruction. Any other moves an element at a time, or is realigned.

#include "tensor/elements.hpp"
#include "tensor/misaligned.hpp"

namespace gridkeel::ml {

/// A formula's several results.
template <int Count>
struct Floats {
  static constexpr int count = Count;
  float values[Count];

  GK_HD float& operator[](int i) { return values[i]; }
  GK_HD float operator[](int i) const { return values[i]; }
};

GK_HD inline Floats<1> as_floats(float value) { return {value}; }
template <int Count>
GK_HD Floats<Count> as_floats(const Floats<Count>& values) {
  return values;
}

template <class T, int Count>
GK_HD Floats<Count> widened(const Wide<T, Count>& stored) {
  Floats<Count> run;
  GK_UNROLL
  for (int i = 0; i < Count; ++i) run[i] = stored[i];
  return run;
}

/// Where a run lies in a line of `length` elements.
template <int Count>
struct Place {
  Index column, length;
  bool is_whole = column >= 0 && column <= length - Count;
  /// Set, as a constant, where the run is whole and every line is plain. The other cases then compile to
  /// nothing.
  bool is_plain = false;

  // The run's elements in [begin, end) are inside.
  GK_HD int begin() const { return !is_plain && column < 0 ? static_cast<int>(-column) : 0; }
  GK_HD int end() const {
    if (is_plain) return Count;
    return static_cast<int>(detail::smaller<Index>(detail::larger<Index>(length - column, 0), Count));
  }
};

/// A tensor as a kernel takes it.
struct Operand {
  void* data = nullptr;
  ElementType type = ElementType::float32;
  /// Along a line.
  Index step = 0;
  /// What a parameter with no data stands for.
  float constant = 0;
};

/// The column, 0 or less, at which an aligned run covers a line's first element.
template <int Count, class T>
GK_HD Index aligned_start(const T* first) {
  return -static_cast<Index>(reinterpret_cast<std::uintptr_t>(first) / sizeof(T) % Count);
}

/// On a GPU, starts to bring an element into the cache that all share.
GK_HD inline void prefetch([[maybe_unused]] const void* element) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(element)));
#endif
}

/// A line of elements T, one of whose runs is at column `start`.
template <class T, int Count>
class Line {
 public:
  using Run = Wide<T, Count>;
  using Request = Run;

  Line() = default;
  GK_HD Line(const Operand& operand, Index offset, Index start)
      : first_(static_cast<T*>(operand.data) + (operand.data == nullptr ? 0 : offset)),
        step_(operand.step),
        is_wide_(step_ == 1 &&
                 (reinterpret_cast<std::uintptr_t>(first_) + start * sizeof(T)) % alignof(Run) == 0) {}

  GK_HD const T* first() const { return first_; }
  GK_HD bool moves_at_once(const Place<Count>& at) const {
    return at.is_plain || ((Count == 1 || is_wide_) && at.is_whole);
  }

  GK_HD Run fetch(const Place<Count>& at) const {
    if (moves_at_once(at)) return Run::load(address(at));
    return gather<false>(first_, step_, at);
  }

  /// Sends for a whole run that will be fetched, as far as the cache.
  GK_HD void announce(const Place<Count>& at) const {
    if (step_ == 1 && at.is_whole) prefetch(first_ + at.column);
  }

  /// Whether whole runs need no gathering.
  GK_HD bool is_plain() const { return is_wide_ || step_ == 0 || first_ == nullptr; }

  // A plain fetch in two steps, between which other loads can start. It alone takes a step of 0.
  GK_HD void request(const Place<Count>& at, Run& requested) const {
    if (step_ != 0) requested = Run::load(address(at));
  }
  GK_HD Run receive(const Run& requested, const Place<Count>& /*at*/) const {
    return step_ != 0 ? requested : Run::gather(first_, 0, Count);
  }

  /// Does nothing for a tensor with no data.
  GK_HD void put(const Place<Count>& at, const float* values) const {
    if (first_ == nullptr) return;
    const Run run = Run::round(values);
    if (moves_at_once(at)) return run.store(address(at));
    scatter(first_, step_, at, run);
  }

  // Like fetch() and put(), and faster for a misaligned line at the cost of registers.
  GK_HD Run fetch_realigned(const Place<Count>& at) const {
    if (moves_at_once(at)) return Run::load(address(at));
    return gather<Run::bytes == wide_bytes>(first_, step_, at);
  }
  GK_HD void put_realigned(const Place<Count>& at, const float* values) const {
    if constexpr (Run::bytes == wide_bytes) {
      if (step_ == 1 && !is_plain() && at.is_whole)
        return store_misaligned(first_ + at.column, Run::round(values));
    }
    put(at, values);
  }

 private:
  GK_HD T* address(const Place<Count>& at) const { return first_ + at.column * (Count == 1 ? step_ : 1); }

  // Kept out of line, since they would be most of every kernel's code.

  template <bool Realigns>
  GK_NO_INLINE GK_HD static Run gather(const T* first, Index step, Place<Count> at) {
    if constexpr (Realigns) {
      if (step == 1 && at.column >= Count && at.column <= at.length - 2 * Count)
        return load_misaligned(first + at.column);
    }
    if (step == 0) return Run::gather(first, 0, Count);
    return Run::gather(first + at.column * step, step, at.end(), at.begin());
  }

  GK_NO_INLINE GK_HD static void scatter(T* first, Index step, Place<Count> at, Run run) {
    const int begin = at.begin(), end = at.end();
    GK_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (i >= begin && i < end) first[(at.column + i) * step] = run.element(i);
    }
  }

  T* first_;
  Index step_;
  bool is_wide_;
};

/// Stands for a parameter's elements, which are T or float.
template <class T>
struct OrFloat {};

template <class T>
struct StoredType {
  using Type = T;
};
template <class T>
struct StoredType<OrFloat<T>> : StoredType<T> {};

template <class T, int Count>
class Line<OrFloat<T>, Count> {
 public:
  using Run = Floats<Count>;
  /// Parameters come from the cache, so they are not worth registers ahead of time.
  struct Request {};

  Line() = default;
  GK_HD Line(const Operand& operand, Index offset, Index start)
      : first_(static_cast<std::byte*>(operand.data)),
        step_(operand.step),
        is_float_(std::is_same_v<T, float> || operand.type == ElementType::float32) {
    const int bytes = is_float_ ? sizeof(float) : sizeof(T);
    if (first_ != nullptr) first_ += offset * bytes;
    is_wide_ = step_ == 1 && (reinterpret_cast<std::uintptr_t>(first_) + start * bytes) % wide_bytes == 0;
    constant_ = operand.constant;
  }

  GK_HD Run fetch(const Place<Count>& at) const {
    if (at.is_plain ? step_ != 0 : is_wide_ && at.is_whole) {
      return is_float_ ? widened(Wide<float, Count>::load(as<float>() + at.column)) : widened(load_short(at));
    }
    if (!at.is_plain && step_ != 0) return gather(*this, at);
    const float value = element(0);
    Run run;
    GK_UNROLL
    for (float& each : run.values) each = value;
    return run;
  }

  /// Whether a plain line has runs of T, which load_short() gives as they are.
  GK_HD bool has_short_runs() const { return step_ != 0 && !is_float_; }
  GK_HD Wide<T, Count> load_short(const Place<Count>& at) const {
    return Wide<T, Count>::load(as<T>() + at.column);
  }

  GK_HD float element(Index column) const {
    if (first_ == nullptr) return constant_;
    return is_float_ ? as<float>()[column * step_] : as<T>()[column * step_];
  }

  GK_HD void put(const Place<Count>& at, const float* values) const {
    const Operand line{first_, {}, step_};
    is_float_ ? Line<float, Count>(line, 0, at.column).put(at, values)
              : Line<T, Count>(line, 0, at.column).put(at, values);
  }

  GK_HD bool is_plain() const { return is_wide_ || step_ == 0; }
  GK_HD static void announce(const Place<Count>& /*at*/) {}
  GK_HD Run fetch_realigned(const Place<Count>& at) const { return fetch(at); }
  GK_HD static void request(const Place<Count>& /*at*/, Request& /*requested*/) {}
  GK_HD Run receive(Request /*requested*/, const Place<Count>& at) const { return fetch(at); }

 private:
  template <class Stored>
  GK_HD const Stored* as() const {
    return reinterpret_cast<const Stored*>(first_);
  }

  template <class Stored>
  GK_HD Run gathered(const Place<Count>& at) const {
    return widened(
        Wide<Stored, Count>::gather(as<Stored>() + at.column * step_, step_, at.end(), at.begin()));
  }

  GK_NO_INLINE GK_HD static Run gather(Line line, Place<Count> at) {
    return line.is_float_ ? line.template gathered<float>(at) : line.template gathered<T>(at);
  }

  std::byte* first_;
  Index step_;
  float constant_;
  bool is_float_, is_wide_;
};

/// A formula's results for a run, [result][element].
template <int Count, class Formula, class... Runs>
GK_HD auto evaluate(const Formula& formula, const Runs&... runs) {
  using Results = decltype(as_floats(formula(runs[0]...)));
  struct {
    Floats<Count> of[Results::count];
  } all;
  GK_UNROLL
  for (int i = 0; i < Count; ++i) {
    const Results results = as_floats(formula(runs[i]...));
    GK_UNROLL
    for (int result = 0; result < Results::count; ++result) all.of[result][i] = results[result];
  }
  return all;
}

// The ways to fold many values into one.

struct Adding {
  static constexpr float neutral = 0;

  template <class Real>
  GK_HD static Real combine(Real a, Real b) {
    return a + b;
  }
};

/// A NaN beats every number.
struct KeepingGreatest {
  static constexpr float neutral = -INFINITY;

  template <class Real>
  GK_HD static Real combine(Real a, Real b) {
#if __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<Real, float>) {
      asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
      return a;
    }
#endif
    return a > b || std::isnan(a) ? a : b;
  }
};

/// Sets what overhangs the line to a value that changes no fold.
template <class Fold, int Count>
GK_HD void blank_overhang(Floats<Count>& run, const Place<Count>& at) {
  if (at.is_whole) return;
  const unsigned inside = (1U << at.end()) - (1U << at.begin());
  GK_UNROLL
  for (int i = 0; i < Count; ++i) run[i] = (inside >> i & 1) != 0 ? run[i] : Fold::neutral;
}

/// In pairs.
template <class Fold, int Count>
GK_HD float fold_run(Floats<Count> run) {
  GK_UNROLL
  for (int half = Count / 2; half > 0; half /= 2) {
    GK_UNROLL
    for (int i = 0; i < half; ++i) run[i] = Fold::combine(run[i], run[i + half]);
  }
  return run[0];
}

}  // namespace gridkeel::ml

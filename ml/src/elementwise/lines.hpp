#pragma once

// How the layer operators reach memory: along a line of a tensor, a run of up to 16 bytes at a time. Runs
// start where the leading tensor is aligned, so the first and the last may overhang the line. A tensor that
// is aligned there too moves in one instruction, and any other an element at a time.

#include "tensor/elements.hpp"
#include "tensor/wide.hpp"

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

/// Where a run lies in a line of `length` elements.
template <int Count>
struct Place {
  Index column, length;

  GK_HD bool is_whole() const { return column >= 0 && column <= length - Count; }
  // The run's elements in [begin, end) are inside.
  GK_HD int begin() const { return column < 0 ? static_cast<int>(-column) : 0; }
  GK_HD int end() const {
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

/// A line of elements T, one of whose runs is at column `start`.
template <class T, int Count>
class Line {
 public:
  using Run = Wide<T, Count>;

  Line() = default;
  GK_HD Line(const Operand& operand, Index offset, Index start)
      : first_(static_cast<T*>(operand.data) + (operand.data == nullptr ? 0 : offset)),
        step_(operand.step),
        is_wide_(step_ == 1 &&
                 (reinterpret_cast<std::uintptr_t>(first_) + start * sizeof(T)) % alignof(Run) == 0) {}

  GK_HD const T* first() const { return first_; }
  GK_HD bool moves_at_once(const Place<Count>& at) const { return (Count == 1 || is_wide_) && at.is_whole(); }

  GK_HD Run fetch(const Place<Count>& at) const {
    if (moves_at_once(at)) return Run::load(address(at));
    return gather(first_, step_, at);
  }

  // A fetch in two steps, between which other loads can start.
  GK_HD Run request(const Place<Count>& at) const { return fetch(at); }
  GK_HD static Run receive(const Run& requested, const Place<Count>& /*at*/) { return requested; }

  /// Does nothing for a tensor with no data.
  GK_HD void put(const Place<Count>& at, const float* values) const {
    if (first_ == nullptr) return;
    const Run run = Run::round(values);
    if (moves_at_once(at)) return run.store(address(at));
    scatter(first_, step_, at, run);
  }

 private:
  GK_HD T* address(const Place<Count>& at) const { return first_ + at.column * (Count == 1 ? step_ : 1); }

  // Kept out of line, since they would be most of every kernel's code.

  GK_NO_INLINE GK_HD static Run gather(const T* first, Index step, Place<Count> at) {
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
      : operand_(&operand), offset_(offset), start_(start) {}

  GK_HD Run fetch(const Place<Count>& at) const {
    Run run;
    const auto widen = [&](const auto& stored) {
      GK_UNROLL
      for (int i = 0; i < Count; ++i) run[i] = stored[i];
    };
    if (operand_->step == 0) {
      const float value = element(0);
      GK_UNROLL
      for (int i = 0; i < Count; ++i) run[i] = value;
    } else if (is_float()) {
      widen(as<float>().fetch(at));
    } else {
      widen(as<T>().fetch(at));
    }
    return run;
  }

  GK_HD float element(Index column) const {
    if (operand_->data == nullptr) return operand_->constant;
    const Index i = offset_ + column * operand_->step;
    return is_float() ? static_cast<const float*>(operand_->data)[i]
                      : static_cast<const T*>(operand_->data)[i];
  }

  GK_HD static Request request(const Place<Count>& /*at*/) { return {}; }
  GK_HD Run receive(Request /*requested*/, const Place<Count>& at) const { return fetch(at); }

  GK_HD void put(const Place<Count>& at, const float* values) const {
    is_float() ? as<float>().put(at, values) : as<T>().put(at, values);
  }

 private:
  GK_HD bool is_float() const { return std::is_same_v<T, float> || operand_->type == ElementType::float32; }
  template <class Stored>
  GK_HD Line<Stored, Count> as() const {
    return {*operand_, offset_, start_};
  }

  const Operand* operand_;
  Index offset_, start_;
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
    return a > b || a != a ? a : b;
  }
};

/// Sets what overhangs the line to a value that changes no fold.
template <class Fold, int Count>
GK_HD void blank_overhang(Floats<Count>& run, const Place<Count>& at) {
  if (at.is_whole()) return;
  const int begin = at.begin(), end = at.end();
  GK_UNROLL
  for (int i = 0; i < Count; ++i) run[i] = i >= begin && i < end ? run[i] : Fold::neutral;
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
